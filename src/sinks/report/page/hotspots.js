// The top regions of the inputs, side by side.

/** An imbalance that reads 1.20 or more is marked, unless the region is too small to matter. */
const isUneven = (entry) => entry.imbalance >= 1.195 && entry.share >= 0.005;

function entriesOf(profile) {
  return new Map(profile.top.map(([region, exclusive, inclusive, visits, locations, least, most, busiest]) => {
    const imbalance = exclusive > 0 ? (most * locations) / exclusive : 1;
    const share = profile.time > 0 ? exclusive / profile.time : 0;
    return [region, { region, exclusive, inclusive, visits, locations, least, most, busiest, imbalance, share }];
  }));
}

/** Takes each input's first region, then each one's second, and so on, so that a short input has its say. */
function regionsToList(tables) {
  const most = 12 + 2 * tables.length;
  const rankings = tables.map((table) => [...table.keys()]);
  const chosen = new Set();
  for (let place = 0; place < most && chosen.size < most; place++) {
    for (const ranking of rankings.filter((regionsOfOne) => place < regionsOfOne.length)) chosen.add(ranking[place]);
  }
  const weight = (region) => sum(tables, (table) => table.get(region)?.share ?? 0);
  return [...chosen].sort((a, b) => weight(b) - weight(a));
}

function describeEntry(profile, entry) {
  const input = data.inputs[profile.input];
  return [
    regions[entry.region].name,
    `${input.label}: ${counted(entry.visits, "visit")} on ${grouped(entry.locations)} of ${counted(input.locations, "location")}`,
    `${duration(entry.exclusive)} exclusive, ${duration(entry.inclusive)} inclusive`,
    `Exclusive on one location: least ${duration(entry.least)}, mean ${duration(entry.exclusive / entry.locations)}`,
    `Most ${duration(entry.most)}, on ${entry.busiest}`,
  ];
}

function entryCells(profile, entry, widest) {
  if (!entry) {
    // A list that was cut may lack a region that did run.
    const text = profile.count > profile.top.length ? `≤ ${duration(profile.top.at(-1)[1])}` : "–";
    return ["", text, "", ""].map((content) => element("td", { className: "faint" }, content));
  }
  const bar = element("div", { className: "bar" });
  Object.assign(bar.style, { width: `${(100 * entry.share) / widest}%`, background: regions[entry.region].colour });
  const cells = [
    element("td", { className: "apart" }, bar),
    element("td", {}, duration(entry.exclusive)),
    element("td", {}, percent(entry.share)),
    entry.locations > 1
      ? element("td", { className: isUneven(entry) ? "uneven" : "" }, `${entry.imbalance.toFixed(2)}×`)
      : element("td", { className: "faint" }, "alone"),
  ];
  for (const cell of cells) onHover(cell, () => describeEntry(profile, entry));
  return cells;
}

function showHotspots(profiles) {
  const tables = profiles.map(entriesOf);
  const widest = Math.max(...tables.flatMap((table) => [...table.values()].map((entry) => entry.share)), 1e-9);
  const column = (width) => {
    const node = element("col");
    node.style.width = width;
    return node;
  };
  const widths = profiles.flatMap(() => ["auto", "84px", "56px", "82px"]);
  const labels = profiles.map(({ input }) =>
    element("th", { colSpan: 4, className: "input left apart" }, data.inputs[input].label));
  const titles = profiles.flatMap(() => ["", "exclusive", "share", "imbalance"]);
  const lines = regionsToList(tables).map((region) => element("tr", {},
    element("th", { className: "left", title: regions[region].name }, swatch(regions[region].colour), regions[region].name),
    ...profiles.flatMap((profile, index) => entryCells(profile, tables[index].get(region), widest))));
  byId("hotspots").replaceChildren(element("table", {},
    element("colgroup", {}, ...[profiles.length > 2 ? "20%" : "28%", ...widths].map(column)),
    element("thead", {},
      element("tr", {}, element("th"), ...labels),
      element("tr", {}, element("th", { className: "left" }, "region"), ...titles.map((title) => element("th", {}, title)))),
    element("tbody", {}, ...lines)));
}

function setUpHotspots() {
  if (data.hotspots.length === 0) {
    byId("hotspots-note").textContent = "No location enters a region";
    return;
  }
  byId("hotspots-note").textContent =
    "Summed over the locations. Imbalance is the most time on one location over the mean of those that enter the region";
  paged(byId("hotspots-pager"), data.hotspots, innerWidth >= 1600 ? 4 : 3, showHotspots);
}
