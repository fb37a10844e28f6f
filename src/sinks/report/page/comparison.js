// What differs between two runs of one code, as compare finds it.

function setUpComparison() {
  if (!data.comparison) return;
  const { names, lengths, factors, regions: changes, waits } = data.comparison;
  const ratio = lengths[0] / lengths[1];
  const speed = Math.abs(ratio - 1) < 0.005 ? "as long as"
    : `${(100 * Math.abs(1 / ratio - 1)).toFixed(0)}% ${ratio > 1 ? "less time" : "longer"} than`;
  byId("comparison-note").textContent =
    `${names[1]} takes ${speed} ${names[0]}: ${duration(lengths[1])} against ${duration(lengths[0])}`;
  const heads = shortenedTo(16, names).map((name) => [name, ""]);
  const table = (id, title, lines, text, change) => {
    const short = shortenedTo(40, lines.map(([name]) => name));
    return lines.length > 0 && element("div", { id }, tableOf([[title, "left"], ...heads, ["change", ""]],
      lines.map(([name, before, after], at) => element("tr", {},
        nameTag("th", { className: "left" }, null, short[at], name),
        ...[before, after].map((value) => element("td", {}, value === null ? "–" : text(value))),
        element("td", {}, after === before
          ? "" : `${after > before ? "+" : "−"}${change(Math.abs(after - before))}`)))));
  };
  openPanel("comparison").append(element("div", { className: "columns" },
    table("changed-regions", "On the busiest thread", changes, duration, duration),
    table("changed-waits", "Waiting of each thread", waits, duration, duration),
    table("changed-factors", "Efficiency", factors, percent, (share) => `${(100 * share).toFixed(0)} points`)));
}
