// Draws one curve, with a kernel's place on it.

const PLOT = { left: 28, top: 26, width: 280, height: 150 };

function chart([heading, slots, steps, ticks], [position, waves, label]) {
  const { left, top, width, height } = PLOT;
  const end = steps.at(-1)?.[0] ?? 1;
  const x = (input) => (width * Math.min(input, end)) / end;
  const y = (level) => height * (1 - level / slots);
  const text = (kind, anchor, atX, atY, content) =>
    svg("text", { class: kind, "text-anchor": anchor, x: atX, y: atY }, content);

  const scales = ticks.map(([input, tick]) => [
    svg("path", { class: "rule", d: `M${x(input)} 0V${height + 4}` }),
    text("scale", "middle", x(input), height + 18, tick),
  ]);
  for (let level = 0; level <= slots; level += slots > 10 ? 4 : 2) {
    scales.push([
      svg("path", { class: "rule", d: `M0 ${y(level)}H${width}` }),
      text("scale", "end", -8, y(level) + 4, String(level)),
    ]);
  }
  const levels = steps.map(([upTo, level]) => `V${y(level)}H${x(upTo)}`);
  const line = `M0 ${y(steps[0]?.[1] ?? 0)}${levels.join("")}`;
  const hints = steps.map(([upTo, level, upToText], index) => {
    const from = x(steps[index - 1]?.[0] ?? 0);
    const hint = svg("title", {}, `up to ${upToText}: ${level} per SIMD`);
    return svg("rect", { class: "step", x: from, width: x(upTo) - from, height }, hint);
  });
  const at = x(position);
  const anchor = at < width * 0.25 ? "start" : at > width * 0.75 ? "end" : "middle";
  const picture = svg(
    "svg",
    {
      viewBox: `${-left} ${-top} ${left + width + 26} ${top + height + 24}`,
      role: "img",
      "aria-label": `Waves per SIMD against ${heading}. This kernel is at ${label}`,
    },
    scales,
    svg("path", { class: "area", d: `${line}V${height}H0Z` }),
    svg("path", { class: "curve", d: line }),
    hints,
    svg("path", { class: "guide", d: `M${at} -4V${height}` }),
    svg("circle", { class: "marker", cx: at, cy: y(waves), r: 5.5 }),
    text("place", anchor, at, -11, label),
  );
  return html("figure", {}, picture, html("figcaption", {}, heading));
}
