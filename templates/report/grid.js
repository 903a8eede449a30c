// The table. Only the rows in view exist as elements.

const ROW_HEIGHT = 30;
const SPARE_ROWS = 8;
// Browsers cut taller elements off, so a longer list scrolls faster instead.
const MAX_EXTENT = 8e6;

class Grid {
  element = byId("grid");
  list = [];
  selected = 0;

  constructor(open) {
    const { element } = this;
    const longest = (texts) => `${Math.max(9, ...texts.map((text) => text.length))}ch`;
    element.style.setProperty("--target-width", longest(table.targets));
    element.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(element);
    byId("rows").addEventListener("click", ({ target }) => {
      const row = target.closest("[role=row]");
      if (!row) return;
      this.select(Number(row.dataset.index));
      open(this.current);
    });
    element.addEventListener("keydown", (event) => {
      if (event.target !== element || !this.current) return;
      const page = Math.floor(this.room / ROW_HEIGHT);
      const all = this.list.length;
      const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: all, Home: -all };
      if (event.key in moves) this.select(this.selected + moves[event.key]);
      else if (event.key === "Enter" || event.key === " ") open(this.current);
      else return;
      event.preventDefault();
    });
  }

  get current() {
    return this.list[this.selected];
  }

  /** The height that is left for rows. */
  get room() {
    return this.element.clientHeight - byId("headings").offsetHeight;
  }

  /** Pixels of rows for each pixel scrolled. */
  get speed() {
    return Math.max(1, (this.list.length * ROW_HEIGHT - this.room) / (MAX_EXTENT - this.room));
  }

  show(list) {
    this.list = list;
    this.selected = 0;
    byId("extent").style.height = `${Math.min(list.length * ROW_HEIGHT, MAX_EXTENT)}px`;
    this.element.setAttribute("aria-rowcount", list.length + 1);
    this.element.classList.toggle("empty", list.length === 0);
    this.element.scrollTop = 0;
    byId("rows").replaceChildren();
    this.draw();
  }

  select(index) {
    this.selected = Math.max(0, Math.min(index, this.list.length - 1));
    const { element, speed, room } = this;
    const top = this.selected * ROW_HEIGHT;
    const least = (top + ROW_HEIGHT - room) / speed;
    element.scrollTop = Math.max(least, Math.min(element.scrollTop, top / speed));
    this.draw();
  }

  draw() {
    const { element, list } = this;
    const top = element.scrollTop * this.speed;
    const first = Math.max(0, Math.floor(top / ROW_HEIGHT) - SPARE_ROWS);
    const end = Math.min(list.length, Math.ceil((top + this.room) / ROW_HEIGHT) + SPARE_ROWS);
    const body = byId("rows");
    const drawn = new Map([...body.children].map((row) => [Number(row.dataset.index), row]));
    const rows = [];
    for (let index = first; index < end; index++) {
      const row = drawn.get(index) ?? this.row(index);
      row.setAttribute("aria-selected", index === this.selected);
      rows.push(row);
    }
    if (rows.length !== drawn.size || rows[0] !== body.firstChild) body.replaceChildren(...rows);
    body.style.top = `${element.scrollTop - top + first * ROW_HEIGHT}px`;
    if (this.current) element.setAttribute("aria-activedescendant", `row-${this.current.id}`);
    else element.removeAttribute("aria-activedescendant");
  }

  row(index) {
    const kernel = this.list[index];
    const { profile, findings } = kernel;
    const { short, signature } = names[kernel.name];
    // Long namespaces give way, as they are what a library's kernels have in common.
    const scope = /^[\w:]{12,}::/.exec(short)?.[0] ?? "";
    const cell = (attributes, ...content) => html("div", { role: "gridcell", ...attributes }, content);
    const rules = findings?.map(({ rule }) => rule).join(", ");
    return html(
      "div",
      { role: "row", id: `row-${kernel.id}`, "aria-rowindex": index + 2, "data-index": index },
      cell(
        { title: `${signature}\n${table.places[kernel.place]}` },
        html("i", findings ? { class: `dot ${findings[0].level}`, role: "img", title: rules } : { class: "dot" }),
        scope && html("code", { class: "scope faint" }, scope),
        html("code", {}, short.slice(scope.length)),
      ),
      cell({ title: profile.target }, profile.target),
      cell({ "data-limit": profile.limit, title: profile.limit }, profile.limit),
      figureCells(kernel).map(({ text, tone }) => cell({ class: tone }, text)),
    );
  }
}
