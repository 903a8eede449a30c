// One kernel with its advice and curves, in a dialog.

function definitions(kind, pairs) {
  const pair = ([term, ...text]) => html("div", {}, html("dt", {}, term), html("dd", {}, text));
  return html("dl", { class: kind }, pairs.map(pair));
}

function allowanceList(allowances, slots) {
  const row = ({ label, waves, binds }) => {
    const slot = (_, index) => html("i", { class: index < waves ? "filled" : "" });
    const meter = html("span", { class: "slots" }, Array.from({ length: slots }, slot));
    const figure = html("span", { class: binds ? "binds" : "" }, `${waves}`, binds && " · limit");
    const none = html("span", { class: "faint" }, "no limit");
    return [label, waves === null ? none : [meter, figure]];
  };
  return definitions("allowances", allowances.map(row));
}

function remarks({ findings, change }) {
  const finding = ({ level, rule, message, help }) =>
    html(
      "li",
      {},
      html("p", {}, badge(level), " ", html("b", {}, rule), " ", message),
      html("p", { class: "faint" }, help),
    );
  const changed = change && html("li", {}, badge(change.verdict), " ", changePhrases(change));
  return (findings || change) && html("ul", { class: "remarks" }, changed, findings?.map(finding));
}

function showKernel(kernel) {
  const { profile } = kernel;
  const { short, signature, mangled } = names[kernel.name];
  const [[, result], ...advice] = profile.sentences.map((sentence) => table.sentences[sentence]);
  const plots = profile.plots.map(([curve, marker]) => [table.curves[curve], table.markers[marker]]);
  const cells = figureCells(kernel);
  const headings = [...byId("headings").querySelectorAll("button")].slice(-cells.length);
  const figures = cells.map(({ text, tone }, index) => [
    html("span", { title: headings[index].title }, headings[index].textContent),
    html("span", { class: tone }, text),
  ]);
  const allowances = profile.allowances.map((allowance) => table.allowances[allowance]);
  const titled = (title, content) => html("div", {}, html("h3", {}, title), content);
  const code = (text) => html("code", {}, text);
  const parts = [
    html("p", { class: "faint" }, `${profile.target} in ${table.places[kernel.place]}`),
    html("p", { class: `result ${cells[0].tone}` }, result),
    definitions("figures", figures),
    html(
      "div",
      { class: "columns" },
      titled("Advice", definitions("advice", advice)),
      plots.length > 0 &&
        titled("Waves that each resource allows", allowanceList(allowances, plots[0][0][1])),
    ),
    plots.length > 0 &&
      titled(
        "Waves per SIMD as one input changes",
        html("div", { class: "charts" }, plots.map((plot) => chart(...plot))),
      ),
    remarks(kernel),
    definitions("advice names", [
      ...(signature === mangled ? [] : [["Signature", code(signature)]]),
      ["Symbol", code(mangled)],
    ]),
  ];
  byId("kernel-name").textContent = short;
  byId("kernel-body").replaceChildren(...parts.filter(Boolean));
  if (!byId("kernel").open) {
    byId("kernel").showModal();
    // `autofocus` would also compete with the keyboard while the page loads.
    byId("close").focus();
  }
}
