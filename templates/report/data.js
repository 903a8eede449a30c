// Unpacks what src/report wrote. Every figure and sentence is looked up; none is worked out.

const { table, findings, changes } = JSON.parse(document.getElementById("data").textContent);

const names = table.names.map(([short, signature, mangled]) => ({ short, signature, mangled }));

const profiles = table.profiles.map(([target, limit, cells, sentences, allowances, plots]) => ({
  target: table.targets[target],
  limit: table.limits[limit],
  attention: 0,
  cells,
  sentences,
  allowances,
  plots,
}));
table.byAttention.forEach((profile, rank) => (profiles[profile].attention = rank));

const kernels = table.rows.map(([name, place, profile, code], id) => ({
  id,
  name,
  place,
  code,
  profile: profiles[profile],
  findings: null,
  change: null,
}));

const distinctFindings = findings.distinct.map(([level, rule, message, help]) => ({
  level,
  rule,
  message: findings.texts[message],
  help: findings.texts[help],
}));
for (const [row, finding] of findings.pairs) {
  (kernels[row].findings ??= []).push(distinctFindings[finding]);
}

const changeList = changes.items.map(([verdict, name, target, rows, phrases, oldName]) => {
  const row = rows[0] ?? null;
  const change = { verdict, name, target: changes.targets[target], row, phrases, oldName };
  for (const copy of rows) kernels[copy].change = change;
  return change;
});

/** A function that gives a kernel's figure in this column; null is unknown. */
function figureIn(column) {
  if (column === "code") return (kernel) => kernel.code;
  const index = table.columns.indexOf(column);
  return (kernel) => table.cells[kernel.profile.cells[index]].value;
}
