// Why the job is slow, as analyze finds it, with links to the timeline, and the critical path drawn over that.

/** What `goTo` takes for a place of the data, or null if its row is not drawn. */
function placeOf(packed) {
  const row = packed ? placesOfRows.get(packed[0]) : undefined;
  return row === undefined ? null : [packed[1], packed[2], row, row + 1];
}

function linkIfPlaced(packed, ...children) {
  return placeOf(packed) ? linkTo(placeOf(packed), ...children) : element("span", {}, ...children);
}

/** A factor below 80% is what POP calls worth a look. Load balance leads to the thread that does the most. */
function efficiencyTable(runs) {
  const lines = runs.flatMap((run) => run.lines.map(([name, [seconds, ...factors]], line) => element("tr", {},
    element("th", { className: line === 0 ? "left" : "left inner" }, name),
    element("td", { className: "room" }, seconds !== null && duration(seconds)),
    ...factors.map((factor, at) =>
      element("td", { className: `${(factor ?? 1) < 0.795 ? "uneven" : ""} ${at > 2 ? "room" : ""}` },
      factor === null ? "–" : at === 1 ? linkIfPlaced(run.busiest, percent(factor)) : percent(factor))))));
  const titles =
    [["Efficiency", "left"], ["length", "room"], ["parallel", ""], ["load balance", ""], ["communication", ""],
    ["serialisation", "room"], ["transfer", "room"]];
  return element("div", { id: "efficiency" }, tableOf(titles, lines), firstFew(lines, 8));
}

function sharesTable(id, title, { seconds, lines }) {
  const times = lines.map(([, time]) => time);
  const texts = percents([...times, Math.max(seconds - sum(times), 0)]);
  return lines.length > 0 && element("div", { id }, tableOf([[title, "left"], ["", ""], ["", ""]],
    lines.map(([words, time, place], at) => element("tr", {},
      element("th", { className: "left" }, linkIfPlaced(place, words)),
      element("td", {}, duration(time)),
      element("td", {}, texts[at])))));
}

function addCriticalPath(route) {
  const stretches = route.map(placeOf).filter(Boolean)
    .map(([from, to, firstRow, endRow]) => ({ from, to, firstRow, endRow }));
  addOverlay("mark-path", "critical path", false, {
    draw: (pen) => {
      pen.beginPath();
      for (const { from, to, firstRow } of stretches) {
        for (const place of [from, to]) pen.lineTo(xOf(place, pen.width), yOf(firstRow + 0.5, pen.height));
      }
      Object.assign(pen, { strokeStyle: "#fff", lineWidth: 3.5, lineJoin: "round" }).stroke();
      Object.assign(pen, { strokeStyle: INK, lineWidth: 1.5 }).stroke();
    },
    describe: (cell) => (stretches.some((stretch) => overlap(stretch, cell)) ? ["on the critical path"] : []),
  });
}

function setUpCause() {
  if (!data.cause) return;
  const { verdict, caveats, efficiency, waiting, blame, path, route } = data.cause;
  const namesCause = blame.lines.length > 0 && verdict.includes("caused by");
  const place = placeOf((namesCause ? blame : path).lines[0][2]);
  openPanel("cause").append(
    element("p", { id: "verdict" }, verdict, " ", place && linkTo(place, "Show me")),
    efficiency.length > 0 ? efficiencyTable(efficiency) : "",
    element("div", { className: "columns" },
      sharesTable("waiting", `Waiting: ${duration(waiting.seconds)} in all`, waiting),
      sharesTable("blame", "It is caused by", blame),
      sharesTable("path", `Critical path: ${duration(path.seconds)}`, path)),
    element("ul", { className: "faint" }, ...caveats.map((caveat) => element("li", {}, caveat))));
  if (rows.length > 1) addCriticalPath(route);
}
