// Which kernels the table lists, and in what order.

let searchTexts;

/** Every word must be in the name, the file or the target. A `*` also parts words. */
function searchTests(search) {
  const words = search.toLowerCase().split(/[\s*]+/).filter(Boolean);
  return words.map((word) => {
    searchTexts ??= names.map((name) => Object.values(name).join("\n").toLowerCase());
    const inName = searchTexts.map((text) => text.includes(word));
    const inPlace = table.places.map((place) => place.toLowerCase().includes(word));
    const targets = new Set(table.targets.filter((target) => target.includes(word)));
    return ({ name, place, profile }) => inName[name] || inPlace[place] || targets.has(profile.target);
  });
}

function onlyTest(only) {
  const [kind, wanted] = only.split(":");
  if (kind === "findings") return (kernel) => kernel.findings;
  if (kind === "rule") return (kernel) => kernel.findings?.some(({ rule }) => rule === wanted);
  if (kind === "change") return (kernel) => kernel.change?.verdict === wanted;
  const figure = figureIn(kind);
  return (kernel) => figure(kernel) > 0;
}

function filtered(list, { search, target, waves, limit, only }) {
  const wavesOf = figureIn("waves");
  const tests = [
    target && ((kernel) => kernel.profile.target === target),
    limit && ((kernel) => kernel.profile.limit === limit),
    waves && ((kernel) => wavesOf(kernel) === Number(waves)),
    only && onlyTest(only),
    ...searchTests(search),
  ];
  return tests.filter(Boolean).reduce((left, test) => left.filter(test), list);
}

/** A function that gives the number to sort a kernel by. */
function sortKey(column) {
  const ranks = (texts) => new Map(texts.map((text, rank) => [text, rank]));
  if (column === "name") {
    const rank = ranks(names.map(({ short }) => short).sort(new Intl.Collator("en", { numeric: true }).compare));
    return (kernel) => rank.get(names[kernel.name].short);
  }
  if (column === "target" || column === "limit") {
    const rank = ranks([...byId("filters").elements[column].options].map(({ value }) => value));
    return (kernel) => rank.get(kernel.profile[column]);
  }
  return figureIn(column);
}

/** Equal kernels keep their order, and unknown figures come last either way. */
function sorted(list, key, sign) {
  const keys = new Float64Array(kernels.length);
  for (const kernel of list) {
    const value = key(kernel);
    keys[kernel.id] = value === null ? Number.MAX_VALUE : sign * value;
  }
  return [...list].sort((a, b) => keys[a.id] - keys[b.id]);
}
