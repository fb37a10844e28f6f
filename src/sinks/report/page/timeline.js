// Locations against time.

const WAITING_SCALE = ["#3d7fc4", "#a5c8ec", "#f3e0b0", "#ee8b62", "#b8322a"];
const regionVotes = new Float64Array(regions.length);
/** The legend's entry that the timeline shows alone: the one under the pointer, or else the one that was pressed. */
const spotlight = { pointed: null, pressed: null };
/** What other panels draw over the timeline: each has `draw(pen)`, its checkbox, and perhaps `describe`. */
const overlays = [];

/**
 * What the cells under a pixel show: the share of `waiting`, and the dominant `region` with its `share`. It is work if
 * most of the time is. Null if no location is there.
 */
function blend(firstRow, endRow, pixel, width) {
  const met = [];
  let [weight, waiting] = [0, 0];
  for (let index = firstRow; index < endRow; index++) {
    const row = rows[index];
    const [first, end] = columnsAt(pixel, width, row.columns);
    const locations = row.locations || 0.01;
    const stop = Math.min(end - row.first, row.regions.length);
    for (let column = Math.max(first - row.first, 0); column < stop; column++) {
      const here = row.regions[column];
      if (here === ABSENT) continue;
      weight += locations;
      waiting += locations * row.waits[column];
      if (regionVotes[here] === 0) met.push(here);
      // A share that was rounded to 0 still counts for more than nothing.
      regionVotes[here] += locations * (row.shares[column] || 0.25);
    }
  }
  if (weight === 0) return null;
  const works = 2 * waiting <= weight * WHOLE;
  const score = (region) => regionVotes[region] + ((regions[region].activity === WORK) === works ? weight * WHOLE : 0);
  const region = met.reduce((best, next) => (score(next) > score(best) ? next : best));
  const share = regionVotes[region] / weight / WHOLE;
  for (const here of met) regionVotes[here] = 0;
  return { region, share, waiting: waiting / weight / WHOLE };
}

/** The rows on show that line `line` of `lines` covers. */
function rowsAt(line, lines) {
  const rowAt = (at) => view.firstRow + Math.floor((at * (view.endRow - view.firstRow)) / lines);
  return [rowAt(line), rowAt(line + 1)];
}

const yOf = (row, height) => ((row - view.firstRow) / (view.endRow - view.firstRow)) * height;

const shadesByScale = new Map();

/** A pixel of the colour at `share` of the way from one colour to the other, or along a scale. */
function shade(stops, share) {
  const key = stops[0] + stops[1];
  if (!shadesByScale.has(key)) {
    const bytes = Array.from({ length: 2 * WHOLE + 1 }, (_, step) => [...ramp(stops, step / (2 * WHOLE)), 255]);
    shadesByScale.set(key, new Uint32Array(Uint8Array.from(bytes.flat()).buffer));
  }
  return shadesByScale.get(key)[Math.round(share * 2 * WHOLE)];
}

function pixelFor({ region, share, waiting }, byWaiting) {
  const { activity, colour } = regions[region];
  const lit = spotlight.pointed ?? spotlight.pressed;
  if (byWaiting && activity !== ANNOTATION) return shade(WAITING_SCALE, waiting);
  if (lit !== null && lit !== byColour(region)) return shade(["#f3f4f6", colour], 0.06);
  // The little work in a mostly idle cell would otherwise not be seen at all.
  if (activity === IDLE) return shade([colour, ACTIVITIES[WORK].colour], 1 - waiting);
  return shade(["#f3f4f6", colour], 0.35 + 0.65 * share);
}

/** Whether two times of some rows meet. */
const overlap = (a, b) => a.firstRow < b.endRow && b.firstRow < a.endRow && a.from <= b.to && b.from <= a.to;

/** Frames a time of some rows, and is never too small to see. */
function frameRows(pen, { from, to, firstRow, endRow }) {
  const [left, right] = [from, to].map((place) => clamp(xOf(place, pen.width), -9, pen.width + 9));
  const [top, bottom] = [yOf(firstRow, pen.height), yOf(endRow, pen.height)];
  pen.strokeRect(left, top + 1, Math.max(right - left, 1), Math.max(bottom - top - 3, 1));
}

function drawTimeline(pen) {
  const shown = view.endRow - view.firstRow;
  const [width, lines] = [pen.width, Math.min(shown, pen.height)];
  const image = new ImageData(width, lines);
  const pixels = new Uint32Array(image.data.buffer);
  const byWaiting = byId("colouring").value === "waiting";
  for (let line = 0; line < lines; line++) {
    const [firstRow, endRow] = rowsAt(line, lines);
    for (let x = 0; x < width; x++) {
      const block = blend(firstRow, endRow, x, width);
      pixels[line * width + x] = block ? pixelFor(block, byWaiting) : 0;
    }
  }
  const sheet = element("canvas", { width, height: lines });
  sheet.getContext("2d").putImageData(image, 0, 0);
  drawGrid(pen);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(sheet, 0, 0, width, pen.height);

  const step = pen.height / shown;
  const manyInputs = inputsOnShow().length > pen.height / 12;
  for (let index = 1; index < shown; index++) {
    const newInput = !manyInputs && rows[view.firstRow + index].input !== rows[view.firstRow + index - 1].input;
    if (newInput || step >= 10) box(pen, "#fff", 0, Math.round(index * step) - 1, width, newInput ? 3 : 1);
  }
  for (const overlay of overlays.filter(({ checkbox }) => checkbox.checked)) overlay.draw(pen);
  if (view.target) frameRows(Object.assign(pen, { strokeStyle: "#d4009b", lineWidth: 3 }), view.target);
}

/** The inputs with rows on show, each with its `first` row and the `end` of its rows, counted from the top. */
function inputsOnShow() {
  const found = [];
  rows.slice(view.firstRow, view.endRow).forEach((row, index) => {
    if (found.at(-1)?.input !== row.input) found.push({ input: row.input, first: index });
    found.at(-1).end = index + 1;
  });
  return found;
}

/** An input's label stands upright beside its rows. If there is no room for that, each row's label has it. */
function labelTimeline(pen) {
  const step = pen.height / (view.endRow - view.firstRow);
  const inputs = data.inputs.length > 1 ? inputsOnShow() : [];
  const room = Math.min(...inputs.map(({ first, end }) => (end - first) * step - 8));
  const upright = room >= 62 ? inputs : [];
  const labels = fitted(pen, room, upright.map(({ input }) => data.inputs[input].label));
  upright.forEach(({ first, end }, at) => {
    box(pen, "#eef1f5", 0, first * step + 1, 18, (end - first) * step - 2);
    pen.save();
    pen.translate(9, ((first + end) / 2) * step);
    pen.rotate(-Math.PI / 2);
    write(pen, labels[at], 0, 0, { align: "center", colour: INK });
    pen.restore();
  });
  const names = rows.slice(view.firstRow, view.endRow).map((row) =>
    (upright.length > 0 ? row.name : withInput(row.input, row.name)));
  labelRows(pen, names, { left: upright.length > 0 ? 22 : 0 });
}

function describeRows(firstRow, endRow) {
  const row = rows[firstRow];
  const more = endRow - firstRow > 1 ? `, and ${counted(endRow - firstRow - 1, "more row")}` : "";
  return `${withInput(row.input, row.name)} (${row.details})${more}`;
}

function describeCells(firstRow, endRow, pixel, width) {
  const block = blend(firstRow, endRow, pixel, width);
  if (!block) return ["Not there at this time", describeRows(firstRow, endRow)];
  const { columns } = rows[firstRow];
  const [from, to] = columnsAt(pixel, width, columns).map((column) => column / columns);
  const { name, colour, activity } = regions[block.region];
  const marks = overlays.filter(({ checkbox }) => checkbox.checked);
  return [
    [swatch(colour), name],
    describeRows(firstRow, endRow),
    period(from, to),
    activity === ANNOTATION ? "only labels this time"
      : `${ACTIVITIES[activity].name}, about ${percent(block.share)} of the time`,
    activity !== ANNOTATION && `about ${percent(1 - block.waiting)} of the time is work`,
    ...marks.flatMap(({ describe }) => describe?.({ from, to, firstRow, endRow }) ?? []),
  ];
}

function fillLegend(legend) {
  if (byId("colouring").value === "waiting") {
    legend.replaceChildren(colourKey(WAITING_SCALE, "working all the time", "never working"));
    return;
  }
  const used = new Set(data.phases?.parts.map((part) => part.region));
  for (const row of rows) {
    for (const region of new Set(row.regions)) used.add(byColour(region));
  }
  used.delete(ABSENT);
  const entries = [...used].sort((a, b) =>
    regions[a].activity - regions[b].activity || regions[b].listed - regions[a].listed || a - b);
  const names = shortenedTo(40, entries.map((entry) => regions[entry].name));
  const buttons = entries.map((entry, at) =>
    nameTag("button", { className: "plain" }, regions[entry].colour, names[at], regions[entry].name));
  const light = (how, entry) => {
    spotlight[how] = entry;
    buttons.forEach((button, at) => button.setAttribute("aria-pressed", entries[at] === spotlight.pressed));
    repaint();
  };
  buttons.forEach((button, at) => Object.assign(button, {
    onpointerenter: () => light("pointed", entries[at]),
    onpointerleave: () => light("pointed", null),
    onclick: () => light("pressed", spotlight.pressed === entries[at] ? null : entries[at]),
  }).setAttribute("aria-pressed", entries[at] === spotlight.pressed));
  legend.replaceChildren(...buttons.map((button) => element("li", {}, button)));
}

/** Adds something to draw over the timeline, with a checkbox. */
function addOverlay(id, name, checked, overlay) {
  const checkbox = element("input", { id, type: "checkbox", checked, autocomplete: "off" });
  byId("overlays").append(element("label", {}, checkbox, name));
  onChoice(checkbox, () => {});
  overlays.push({ ...overlay, checkbox });
}

function setUpTimeline() {
  if (rows.length === 0) return;
  const panel = openPanel("timeline");
  const drawn = sum(rows, (row) => row.locations);
  const labelling = rows.filter((row) => row.locations === 0).length;
  byId("timeline-note").textContent = `${counted(drawn, "location")} with calls`
    + (drawn > rows.length ? `, folded into ${counted(rows.length, "row")}` : "")
    + (labelling > 0 ? `, and ${counted(labelling, "row")} of labels` : "")
    + ". The paler a region, the less it dominates";
  const height = Math.min(rows.length * (rows.length <= 4 ? 40 : 20), rows.length > 256 ? 512 : 448);
  const lines = () => Math.min(view.endRow - view.firstRow, height);
  const rowsUnder = (y) => rowsAt(Math.floor(y * lines()), lines());
  addTrack(panel, {
    height,
    caption: labelTimeline,
    names: (y) => [describeRows(...rowsUnder(y))],
    summary: () => `What each row does, ${period(view.from, view.to)}. Arrow keys read the cells`,
    draw: drawTimeline,
    describe: (pixel, width, y) => describeCells(...rowsUnder(y), pixel, width),
    down: () => middles(lines()),
    pickRows: (top, bottom) => {
      const shown = view.endRow - view.firstRow;
      showRows(view.firstRow + Math.floor(top * shown), view.firstRow + Math.ceil(bottom * shown));
    },
  });
  const legend = panel.appendChild(element("ul", { id: "legend", className: "legend" }));
  onChoice(byId("colouring"), () => fillLegend(legend));
}
