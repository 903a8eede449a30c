// The list of changes since the baseline, a part at a time.

const CHANGES_AT_ONCE = 100;

/** A kernel's targets together, where there is the same to say of them. */
function changeGroups(verdict) {
  const groups = new Map();
  for (const change of changeList) {
    if (verdict && change.verdict !== verdict) continue;
    const key = [change.verdict, change.name, change.oldName, change.phrases].join(" ");
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(change);
  }
  return [...groups.values()];
}

function changeItem(group) {
  const [{ verdict, name }] = group;
  const target = ({ target, row }) =>
    row === null
      ? html("span", { class: "faint" }, target)
      : html("a", { href: `#kernel-${row}`, "data-kernel": row }, target);
  return html(
    "li",
    {},
    badge(verdict),
    html(
      "div",
      {},
      html("code", { title: names[name].signature }, names[name].short),
      html("p", {}, html("span", { class: "phrases" }, group.map(target)), changePhrases(group[0])),
    ),
  );
}

function startChanges() {
  const [list, more] = [byId("change-list"), byId("more-changes")];
  if (!list) return;
  let groups;
  const extend = () => {
    const shown = list.childElementCount;
    list.append(...groups.slice(shown, shown + CHANGES_AT_ONCE).map(changeItem));
    more.hidden = list.childElementCount === groups.length;
  };
  const restart = (verdict) => {
    groups = changeGroups(verdict);
    list.replaceChildren();
    extend();
  };
  more.addEventListener("click", () => {
    const last = list.lastChild;
    extend();
    list.scrollTop = last.offsetTop;
  });
  const buttons = byId("verdicts").querySelectorAll("button");
  for (const button of buttons) {
    button.addEventListener("click", () => {
      const verdict = button.getAttribute("aria-pressed") === "true" ? "" : button.value;
      buttons.forEach((each) => each.setAttribute("aria-pressed", each.value === verdict));
      restart(verdict);
    });
  }
  restart("");
}
