// Connects the controls.

const [form, dialog] = [byId("filters"), byId("kernel")];
const byAttention = sorted(kernels, (kernel) => kernel.profile.attention, 1);
let ordered = byAttention;

function openKernel(kernel) {
  showKernel(kernel);
  // Only a kernel that was reached through the table has neighbours.
  byId("previous").hidden = byId("next").hidden = kernel !== grid.current;
  history.replaceState(null, "", `#kernel-${kernel.id}`);
}

const grid = new Grid(openKernel);

function refresh() {
  grid.show(filtered(ordered, Object.fromEntries(new FormData(form))));
  byId("shown").value = `${grouped(grid.list.length)} of ${grouped(kernels.length)}`;
}

form.addEventListener("input", refresh);
form.addEventListener("keydown", (event) => {
  if (event.target.name !== "search" || !["Enter", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  grid.element.focus();
});
byId("clear").addEventListener("click", () => {
  form.reset();
  refresh();
});

// A heading sorts with the worst first, then the other way, and then not at all.
byId("headings").addEventListener("click", ({ target: button }) => {
  if (!button.value) return;
  const ways = ["ascending", "descending"];
  if (!["name", "target", "limit", "waves"].includes(button.value)) ways.reverse();
  const way = ways[ways.indexOf(button.parentNode.getAttribute("aria-sort")) + 1];
  for (const heading of byId("headings").children) heading.removeAttribute("aria-sort");
  if (way) button.parentNode.setAttribute("aria-sort", way);
  ordered = way ? sorted(byAttention, sortKey(button.value), way === "ascending" ? 1 : -1) : byAttention;
  refresh();
});

function step(rows) {
  if (byId("next").hidden) return;
  grid.select(grid.selected + rows);
  openKernel(grid.current);
}

byId("previous").addEventListener("click", () => step(-1));
byId("next").addEventListener("click", () => step(1));
byId("close").addEventListener("click", () => dialog.close());
dialog.addEventListener("mousedown", ({ target, offsetX }) => {
  const isScrollBar = offsetX >= dialog.clientWidth && offsetX <= dialog.offsetWidth;
  if (target === dialog && !isScrollBar) dialog.close();
});
dialog.addEventListener("close", () => {
  if (!dialog.open) history.replaceState(null, "", "#");
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (dialog.open) {
    const rows = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (rows && !event.shiftKey) step(rows);
  } else if (event.key === "/" && event.target.name !== "search") {
    event.preventDefault();
    byId("kernels").scrollIntoView();
    form.elements.search.focus();
  }
});

// Figures in the summaries lead to the kernels behind them.
document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-filter], [data-kernel]");
  if (!link) return;
  event.preventDefault();
  if (link.dataset.kernel) return openKernel(kernels[link.dataset.kernel]);
  form.reset();
  form.elements.target.value = link.closest("[data-target]")?.dataset.target ?? "";
  for (const [name, value] of new URLSearchParams(link.dataset.filter)) form.elements[name].value = value;
  refresh();
  byId("kernels").scrollIntoView();
  grid.element.focus({ preventScroll: true });
});

byId("theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
});

function followAddress() {
  const kernel = kernels[/^#kernel-(\d+)$/.exec(location.hash)?.[1]];
  if (kernel) openKernel(kernel);
}

addEventListener("hashchange", followAddress);
byId("needs-script").remove();
byId("theme").hidden = false;
refresh();
// The page keeps its length, so that it does not jump as a filter shortens the table.
byId("kernels").style.minHeight = `min(${byId("kernels").offsetHeight}px, 100vh)`;
startChanges();
followAddress();
