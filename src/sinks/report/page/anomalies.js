// The tasks that took unusually long: marks in the timeline, and a list of the worst.

function setUpAnomalies() {
  if (!data.anomalies) return;
  const { count, judged } = data.anomalies;
  const tasks =
    data.anomalies.tasks.filter(([row]) => placesOfRows.has(row)).map(([row, region, from, to, seconds, expected]) =>
    ({ firstRow: placesOfRows.get(row), endRow: placesOfRows.get(row) + 1, region, from, to, seconds, expected }));
  addOverlay("mark-anomalies", "anomalous tasks", true, {
    draw: (pen) => {
      for (const { from, to, firstRow, endRow } of tasks) {
        const [left, right] = [from, to].map((place) => xOf(place, pen.width));
        const thickness = clamp((yOf(endRow, pen.height) - yOf(firstRow, pen.height)) / 5, 2, 5);
        box(pen, INK, left, yOf(firstRow, pen.height), Math.max(right - left, 2), thickness);
      }
    },
    describe: (cell) => tasks.filter((task) => overlap(task, cell)).slice(0, 1).map(({ seconds, expected }) =>
      [swatch(INK), `anomalous: ${duration(seconds)}, where ${duration(expected)} is expected`]),
  });

  byId("anomalies-note").textContent =
    `${grouped(count)} of ${counted(judged, "task")} took unusually long for their kind. `
    + `${count > tasks.length ? `The worst ${grouped(tasks.length)}` : "They"} have a black edge in the timeline`;
  const worst = tasks.slice(0, 100);
  const names = shortenedTo(64, worst.map((task) => regions[task.region].name));
  const lines = worst.map(({ region, from, to, firstRow, endRow, seconds, expected }, at) => element("tr", {},
    nameTag("th", { className: "left" }, regions[region].colour, names[at], regions[region].name),
    element("td", { className: "left" },
      linkTo([from, to, firstRow, endRow], withInput(rows[firstRow].input, rows[firstRow].name))),
    element("td", { className: "room" }, period(from, to)),
    element("td", {}, duration(seconds)),
    element("td", {}, duration(expected))));
  const titles = [["task", "left"], ["where", "left"], ["when", "room"], ["took", ""], ["expected", ""]];
  openPanel("anomalies").append(tableOf(titles, lines), firstFew(lines, 5));
}
