// A communication matrix for each run.

const TRAFFIC_SCALE = ["#a9cdee", "#4a90cf", "#1f4f91"];
/** A figure is drawn at this size, and scaled to fit. The totals of the ranks stand in bars beside the matrix. */
const MATRIX = { width: 358, height: 334, left: 54, top: 30, side: 272, bars: 28 };

function cellsOf(matrix) {
  const cells = [];
  for (let at = 0; at < matrix.cells.length; at += 4) {
    const [from, to, messages, bytes] = matrix.cells.slice(at, at + 4);
    cells.push({ from, to, messages, bytes });
  }
  return cells;
}

/** What the cells are shaded by. The scale spans a factor of ten at least, so that an even matrix looks even. */
function shadingOf(cells) {
  const measure = cells.some((cell) => cell.bytes > 0) ? byId("weighting").value : "messages";
  const most = cells.reduce((found, cell) => Math.max(found, cell[measure]), 0);
  const least = cells.reduce((found, cell) => Math.min(found, cell[measure]), Math.floor(most / 10));
  return { measure, least, most };
}

function drawMatrix(pen, { blocks }, cells) {
  const { left, top, side, bars } = MATRIX;
  const { measure, least, most } = shadingOf(cells);
  const step = side / blocks.length;
  const edge = (block) => Math.round(block * step);
  const size = (block) => edge(block + 1) - edge(block) - (step >= 8 ? 1 : 0);
  const totals = { from: blocks.map(() => 0), to: blocks.map(() => 0) };
  pen.scale(pen.width / MATRIX.width, pen.width / MATRIX.width);
  box(pen, "#f3f5f8", left, top, side, side);
  for (const cell of cells) {
    const share = (Math.log1p(cell[measure]) - Math.log1p(least)) / (Math.log1p(most) - Math.log1p(least));
    box(pen, `rgb(${ramp(TRAFFIC_SCALE, share)})`, left + edge(cell.to), top + edge(cell.from), size(cell.to),
      size(cell.from));
    totals.from[cell.from] += cell[measure];
    totals.to[cell.to] += cell[measure];
  }
  const longest = Math.max(...totals.from, ...totals.to);
  const stride = 2 ** Math.max(0, Math.ceil(Math.log2(blocks.length / (blocks.at(-1)[1] > 999 ? 4 : 8))));
  const isLabelled = (_, block) => block % stride === 0;
  const labels =
    fitted(pen, Math.min(38, step * stride - 2), blocks.filter(isLabelled).map(([name, rank]) => `${rank ?? name}`));
  blocks.forEach((_, block) => {
    box(pen, "#9aa6b4", left + side + 4, top + edge(block), (bars * totals.from[block]) / longest, size(block));
    box(pen, "#9aa6b4", left + edge(block), top + side + 4, size(block), (bars * totals.to[block]) / longest);
  });
  labels.forEach((label, at) => {
    write(pen, label, left + (at * stride + 0.5) * step, top - 8, { align: "center" });
    write(pen, label, left - 4, top + (at * stride + 0.5) * step + 1, { align: "right" });
  });
  write(pen, "receiver", left + side / 2, 7, { align: "center" });
  pen.rotate(-Math.PI / 2);
  write(pen, "sender", -top - side / 2, 7, { align: "center" });
}

function volumeText(cells) {
  const bytes = sum(cells, (cell) => cell.bytes);
  return counted(sum(cells, (cell) => cell.messages), "message") + (bytes > 0 ? `, ${scaled(bytes, "B")}` : "");
}

/** Beside the matrix, the details are the totals of a rank. */
function describeMatrix({ blocks }, cells, x, y) {
  const offsets = [x * MATRIX.width - MATRIX.left, y * MATRIX.height - MATRIX.top];
  const [to, from] = offsets.map((offset) => Math.floor((offset / MATRIX.side) * blocks.length));
  const sends = blocks[from] && `${blocks[from][0]} sends ${volumeText(cells.filter((cell) => cell.from === from))}`;
  const receives = blocks[to] && `${blocks[to][0]} receives ${volumeText(cells.filter((cell) => cell.to === to))}`;
  if (!sends || !receives) return (sends || receives) && [sends || receives];
  const between = cells.filter((cell) => cell.from === from && cell.to === to);
  return [`From ${blocks[from][0]} to ${blocks[to][0]}`, volumeText(between), sends, receives];
}

function matrixCaption(matrix, cells) {
  const input = data.inputs[matrix.input];
  const [name, ...aliases] = matrix.topology;
  const shape = input.runs === 1 && matrix.linked >= 3 && (name ?? "irregular");
  const among = matrix.linked > 0 && matrix.linked < matrix.parties ? `${grouped(matrix.linked)} of ` : "";
  const parties = matrix.blocks[0]?.[1] === null
    ? counted(matrix.parties, "process", "processes") : counted(matrix.parties, "rank");
  const notes = [
    aliases.length > 0 && `The same as: ${aliases.join("; ")}`,
    `${volumeText(cells)} among ${among}${parties}`,
    matrix.elsewhere > 0 && `Not drawn: ${counted(matrix.elsewhere, "message")} to other runs or unknown ranks`,
    matrix.collectives > 0 && `Not drawn: ${counted(matrix.collectives, "collective call")}`,
  ];
  return element("figcaption", {},
    data.inputs.length > 1 && element("b", {}, input.label),
    shape && element("span", { className: name ? "topology" : "topology none" }, shape),
    ...notes.filter(Boolean).map((note) => element("div", {}, note)));
}

/** Returns a function that draws it. */
function addMatrix(matrix) {
  const cells = cellsOf(matrix);
  const caption = matrixCaption(matrix, cells);
  const canvas = element("canvas", { ariaLabel: `Who sends to whom: ${volumeText(cells)}. Arrow keys read the cells` });
  const key = element("ul", { className: "legend" });
  const stops = (offset, size) => () => middles(matrix.blocks.length).map((at) => (offset + at * MATRIX.side) / size);
  byId("matrices").append(element("figure", {}, caption, canvas, key));
  makeExplorable(canvas, {
    describe: (x, y) => describeMatrix(matrix, cells, x, y),
    across: stops(MATRIX.left, MATRIX.width),
    down: stops(MATRIX.top, MATRIX.height),
  });
  return () => {
    const { measure, least, most } = shadingOf(cells);
    const ends =
      [least, most].map((amount) => (measure === "bytes" ? scaled(amount, "B") : counted(amount, "message")));
    key.replaceChildren(colourKey(TRAFFIC_SCALE, ...ends),
      element("li", {}, "The scale is logarithmic. Bars are totals."));
    drawMatrix(blank(canvas), matrix, cells);
  };
}

function setUpTraffic() {
  const matrices = data.traffic.filter((matrix) => matrix.cells.length > 0);
  if (matrices.length === 0) return;
  openPanel("traffic");
  byId("panels").classList.toggle("side-by-side", data.inputs.length === 1 && data.hotspots.length > 0);
  byId("weighting").parentElement.hidden = !matrices.flatMap(cellsOf).some((cell) => cell.bytes > 0);
  let draws = [];
  const paint = () => draws.forEach((draw) => draw());
  paged(byId("traffic-pager"), matrices, () => 6, (shown) => {
    byId("matrices").replaceChildren();
    draws = shown.map(addMatrix);
    paint();
  });
  onChoice(byId("weighting"), paint);
  addEventListener("resize", paint);
}
