// The top regions of the runs, side by side.

/** An imbalance that reads 1.20 or more is marked, unless the region is too small to matter. */
const isUneven = (entry) => entry.imbalance >= 1.195 && entry.share >= 0.005;

/** The column by which the table is sorted, of one of the runs on show, and whether it shows all its lines. */
const listing = { key: "share", table: null, isOpen: false };

function entriesOf(profile) {
  const times = profile.top.map((entry) => entry[1]);
  const texts = percents([...times, Math.max(profile.time - sum(times), 0)], 1);
  return new Map(profile.top.map(([region, exclusive, inclusive, visits, locations, least, most, busiest, hasLanes],
    at) => {
    // A thread that has merely touched a few other cores is not spread unevenly over them.
    const isAlone = locations === 1 || (most > 0.99 * exclusive && 16 * locations < data.inputs[profile.input].locations);
    const imbalance = exclusive > 0 && !hasLanes && !isAlone ? (most * locations) / exclusive : 0;
    const share = profile.time > 0 ? exclusive / profile.time : 0;
    const text = texts[at];
    return [region,
      { region, exclusive, inclusive, visits, locations, least, most, busiest, isAlone, imbalance, share, text }];
  }));
}

/** By imbalance, the regions that are marked come first. */
function regionsToList(tables) {
  const value = (entry) =>
    (!entry ? 0 : entry[listing.key] + (listing.key === "imbalance" && isUneven(entry) ? 1e9 : 0));
  const deciding = tables[listing.table] ? [tables[listing.table]] : tables;
  const weight = (region) => Math.max(...deciding.map((table) => value(table.get(region))));
  return [...new Set(tables.flatMap((table) => [...table.keys()]))].sort((a, b) => weight(b) - weight(a));
}

function describeEntry(profile, entry) {
  const visits = entry.visits > 0 ? `${counted(entry.visits, "visit")} ` : "";
  const activity = ACTIVITIES[regions[entry.region].activity].name;
  return [
    regions[entry.region].name,
    withInput(profile.input, `${activity}; ${visits}on ${counted(entry.locations, "location")}`),
    `${duration(entry.exclusive)} exclusive, ${duration(entry.inclusive)} inclusive`,
    `Exclusive on one location: least ${duration(entry.least)}, mean ${duration(entry.exclusive / entry.locations)}`,
    `Most ${duration(entry.most)}, on ${entry.busiest}`,
  ];
}

function entryCells(profile, entry, widest) {
  if (!entry) {
    // A list that was cut may lack a region that did run.
    const text = profile.count > profile.top.length ? `≤ ${duration(profile.top.at(-1)[1])}` : "–";
    return ["", text, "", ""].map((content, at) => element("td", { className: at === 0 ? "room" : "faint" }, content));
  }
  const cells = [
    element("td", { className: "room" }, bar(entry.share / widest, regions[entry.region].colour)),
    element("td", {}, duration(entry.exclusive)),
    element("td", {}, entry.text),
    entry.imbalance > 0
      ? element("td", { className: isUneven(entry) ? "uneven" : "" }, `${entry.imbalance.toFixed(2)}×`)
      : element("td", { className: "faint" }, entry.isAlone ? "alone" : "–"),
  ];
  cells.forEach((cell, at) => (at === 1 ? withDetails : onPointing)(cell, () => describeEntry(profile, entry)));
  return cells;
}

function sortingTitle(profiles, table, key) {
  const id = `sort-${key}-${table}`;
  const onclick = () => {
    Object.assign(listing, { key, table });
    showHotspots(profiles);
    byId(id).focus();
  };
  const title = element("th", {}, element("button", { id, className: "link", title: `Sort by ${key}`, onclick }, key));
  if (listing.key === key && (listing.table ?? table) === table) title.setAttribute("aria-sort", "descending");
  return title;
}

function showHotspots(profiles) {
  const tables = profiles.map(entriesOf);
  const widest = Math.max(...tables.flatMap((table) => [...table.values()].map((entry) => entry.share)), 1e-9);
  const listed = regionsToList(tables);
  const names = shortenedTo(innerWidth < 560 ? 36 : 64, listed.map((region) => regions[region].name));
  const lines = listed.map((region, at) => element("tr", {},
    nameTag("th", { className: "left" }, regions[region].colour, names[at], regions[region].name),
    ...profiles.flatMap((profile, index) => entryCells(profile, tables[index].get(region), widest))));
  const labels = profiles.flatMap(({ input }) =>
    [element("td", { className: "room" }),
      element("th", { colSpan: 3, className: "input" }, data.inputs[input].label)]);
  const titles = profiles.flatMap((_, table) =>
    [element("td", { className: "room" }),
      ...["exclusive", "share", "imbalance"].map((key) => sortingTitle(profiles, table, key))]);

  // A marked region is never hidden behind the button.
  const isMarked = (at) => tables.some((table) => table.has(listed[at]) && isUneven(table.get(listed[at])));
  const inFront = (_, at) => listing.isOpen || at < 12 + 2 * tables.length || isMarked(at);
  const unlisted = Math.max(...profiles.map((profile) => profile.count - profile.top.length));
  byId("profiles").replaceChildren(
    element("table", {},
      element("thead", {},
        data.inputs.length > 1 && element("tr", {}, element("td"), ...labels),
        element("tr", {}, element("th", { className: "left" }, "region"), ...titles)),
      element("tbody", {}, ...lines)),
    firstFew(lines.filter((line, at) => !inFront(line, at)), 0, () => Object.assign(listing, { isOpen: true })),
    element("p", { className: "faint", hidden: unlisted === 0 },
      `The page leaves out ${counted(unlisted, "smaller region")}. export lists them all.`));
}

function setUpHotspots() {
  if (data.hotspots.length === 0) return;
  openPanel("hotspots");
  paged(byId("hotspots-pager"), data.hotspots, () => clamp(Math.floor((innerWidth - 200) / 340), 1, 4), showHotspots);
}
