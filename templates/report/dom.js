// Makes elements. Strings become text nodes, so a name from a binary never becomes markup.

const byId = (id) => document.getElementById(id);
const grouped = new Intl.NumberFormat("en-US").format;

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat(2).filter(Boolean));
  return element;
}

function html(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const badge = (word) => html("span", { class: `badge ${word}` }, word);

/** What there is to say about a change, in colour. */
function changePhrases({ phrases, oldName }) {
  const spans = phrases.map((phrase) => {
    const [tone, text] = changes.phrases[phrase];
    return html("span", { class: tone }, text.replace("->", "→"));
  });
  if (oldName !== null) {
    const { short, signature } = names[oldName];
    spans.push(html("span", {}, "likely was ", html("code", { title: signature }, short)));
  }
  return html("span", { class: "phrases" }, spans);
}

/** The cells of a kernel's figures, in the order of the table's columns. */
function figureCells({ profile, code }) {
  const last = code === null ? { text: "–", tone: "faint" } : { text: grouped(code), tone: "plain" };
  return [...profile.cells.map((cell) => table.cells[cell]), last];
}
