// Locations against time.

const WAITING_SCALE = ["#eef3f8", "#f8dc9a", "#f0913f", "#cf3f31", "#701433"];
const regionVotes = new Float64Array(regions.length);
/** The region under the pointer in the legend, which the timeline then shows alone. */
let spotlit = null;

/** What a block of cells shows: its dominant `region`, that one's `share`, and the share of `waiting`. */
function blend(firstRow, endRow, firstColumn, endColumn) {
  const met = [];
  let [region, weight, waiting] = [NO_CALL, 0, 0];
  for (let index = firstRow; index < endRow; index++) {
    const row = rows[index];
    for (let column = firstColumn; column < endColumn; column++) {
      const here = row.regions[column];
      if (here === NO_CALL && row.waits[column] === 0) continue;
      weight += row.locations;
      waiting += row.locations * row.waits[column];
      if (here === NO_CALL) continue;
      if (regionVotes[here] === 0) met.push(here);
      // A share that was rounded to 0 still counts for more than nothing.
      regionVotes[here] += row.locations * (row.shares[column] || 0.25);
      if (regionVotes[here] > regionVotes[region]) region = here;
    }
  }
  const share = regionVotes[region] / weight / WHOLE;
  for (const here of met) regionVotes[here] = 0;
  return weight === 0 ? null : { region, share, waiting: waiting / weight / WHOLE };
}

/** The rows on show that line `line` of `lines` covers. */
function rowsAt(line, lines) {
  const rowAt = (at) => view.firstRow + Math.floor((at * (view.endRow - view.firstRow)) / lines);
  return [rowAt(line), rowAt(line + 1)];
}

/** For each step of a share, a pixel of the colour that `colourAt(share)` gives. */
function shades(colourAt) {
  const bytes = Array.from({ length: 2 * WHOLE + 1 }, (_, step) => [...colourAt(step / (2 * WHOLE)), 255]);
  return new Uint32Array(Uint8Array.from(bytes.flat()).buffer);
}

const waitingShades = shades((share) => ramp(WAITING_SCALE, share));
const regionShades = new Map();

function pixelFor(block, byWaiting) {
  if (byWaiting) return waitingShades[Math.round(block.waiting * 2 * WHOLE)];
  const region = regions[spotlit === null || spotlit === block.region ? block.region : NO_CALL];
  if (!regionShades.has(region.colour)) {
    const strength = (share) => (region === regions[NO_CALL] ? 1 : 0.25 + 0.75 * share);
    regionShades.set(region.colour, shades((share) => ramp(["#f3f4f6", region.colour], strength(share))));
  }
  return regionShades.get(region.colour)[Math.round(block.share * 2 * WHOLE)];
}

function drawTimeline(pen) {
  const shown = view.endRow - view.firstRow;
  const [width, lines] = [pen.width, Math.min(shown, pen.height)];
  const image = new ImageData(width, lines);
  const pixels = new Uint32Array(image.data.buffer);
  const byWaiting = byId("colouring").value === "waiting";
  const columns = Array.from({ length: width }, (_, x) => columnsAt(x, width, data.timeline.columns));
  for (let line = 0; line < lines; line++) {
    const [firstRow, endRow] = rowsAt(line, lines);
    for (let x = 0; x < width; x++) {
      const block = blend(firstRow, endRow, columns[x][0], columns[x][1]);
      pixels[line * width + x] = block ? pixelFor(block, byWaiting) : 0;
    }
  }
  const sheet = element("canvas", { width, height: lines });
  sheet.getContext("2d").putImageData(image, 0, 0);
  drawGrid(pen);
  pen.imageSmoothingEnabled = false;
  pen.drawImage(sheet, 0, 0, width, pen.height);

  const step = pen.height / shown;
  const manyInputs = inputsOnShow().length > pen.height / 6;
  for (let index = 1; index < shown; index++) {
    const newInput = !manyInputs && rows[view.firstRow + index].input !== rows[view.firstRow + index - 1].input;
    if (newInput || step >= 10) box(pen, "#fff", 0, Math.round(index * step) - 1, width, newInput ? 3 : 1);
  }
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
  const shown = view.endRow - view.firstRow;
  const step = pen.height / shown;
  const inputs = data.inputs.length > 1 ? inputsOnShow() : [];
  const upright = inputs.every(({ first, end }) => (end - first) * step >= 70);
  for (const { input, first, end } of upright ? inputs : []) {
    box(pen, "#eef1f5", 0, first * step + 1, 20, (end - first) * step - 2);
    pen.save();
    pen.translate(10, ((first + end) / 2) * step);
    pen.rotate(-Math.PI / 2);
    write(pen, data.inputs[input].label, 0, 0, { align: "center", colour: INK, room: (end - first) * step - 8 });
    pen.restore();
  }
  labelRows(pen, shown, (index) => {
    const row = rows[view.firstRow + index];
    return upright ? row.name : `${data.inputs[row.input].label}: ${row.name}`;
  }, { left: upright && inputs.length > 0 ? 26 : 0 });
}

function describeTimeline(pixel, width, y, height) {
  const lines = Math.min(view.endRow - view.firstRow, height);
  const [firstRow, endRow] = rowsAt(Math.floor(y * lines), lines);
  const [first, end] = columnsAt(pixel, width, data.timeline.columns);
  const block = blend(firstRow, endRow, first, end);
  if (!block) return null;
  const row = rows[firstRow];
  const { name, colour } = regions[block.region];
  const more = endRow - firstRow > 1 ? `, and ${counted(endRow - firstRow - 1, "more row")}` : "";
  return [
    [swatch(colour), name],
    `${data.inputs[row.input].label}: ${row.name} (${row.details})${more}`,
    period(first / data.timeline.columns, end / data.timeline.columns),
    block.region !== NO_CALL && `dominant, with about ${percent(block.share)} of the time`,
    `about ${percent(block.waiting)} in MPI or idle`,
  ];
}

function fillLegend() {
  const item = (colour, name) => element("li", { title: name }, swatch(colour), name);
  if (byId("colouring").value === "waiting") {
    const steps = WAITING_SCALE.map((colour, step) => item(colour, percent(step / (WAITING_SCALE.length - 1))));
    byId("legend").replaceChildren(...steps);
    return;
  }
  const light = (index) => () => {
    spotlit = index;
    repaint();
  };
  const items = [WORKING, IN_MPI, IDLE].flatMap((state) => {
    const own = [...regions.entries()].slice(2).filter(([, region]) => region.state === state);
    const listed = own.filter(([, region]) => region.listed).map(([index, { colour, name }]) =>
      Object.assign(item(colour, name), { onpointerenter: light(index), onpointerleave: light(null) }));
    const rest = item(palettes[state].at(-1), ["other regions", "other MPI", "other waiting"][state]);
    return listed.length < own.length ? [...listed, rest] : listed;
  });
  byId("legend").replaceChildren(...items, item(regions[NO_CALL].colour, regions[NO_CALL].name));
}

function setUpTimeline() {
  if (rows.length === 0) {
    byId("timeline-note").textContent = "No location spends time in a region";
    byId("colouring").parentNode.hidden = true;
    return;
  }
  const drawn = sum(rows, (row) => row.locations);
  const without = sum(data.inputs, (input) => input.locations) - drawn;
  byId("timeline-note").textContent = counted(drawn, "location")
    + (drawn > rows.length ? `, folded into ${counted(rows.length, "row")}` : "")
    + (without > 0 ? `; ${grouped(without)} without calls left out` : "")
    + ". The paler a region, the less it dominates";
  const height = Math.min(rows.length * (rows.length <= 4 ? 40 : 20), rows.length > 256 ? 512 : 448);
  addTrack(byId("timeline"), {
    height,
    caption: labelTimeline,
    draw: drawTimeline,
    describe: (pixel, width, y) => describeTimeline(pixel, width, y, height),
    pickRows: (top, bottom) => {
      const shown = view.endRow - view.firstRow;
      view.endRow = view.firstRow + Math.ceil(bottom * shown);
      view.firstRow += Math.floor(top * shown);
    },
  });
  byId("colouring").onchange = () => {
    fillLegend();
    repaint();
  };
  fillLegend();
}
