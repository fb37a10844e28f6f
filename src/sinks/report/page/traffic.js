// A communication matrix for each input.

const TRAFFIC_SCALE = ["#a9cdee", "#4a90cf", "#1f4f91"];
const MATRIX = { left: 54, top: 30, side: 280 };

function cellsOf(matrix) {
  const cells = [];
  for (let at = 0; at < matrix.cells.length; at += 4) {
    const [from, to, messages, bytes] = matrix.cells.slice(at, at + 4);
    cells.push({ from, to, messages, bytes });
  }
  return cells;
}

function drawMatrix(pen, matrix, cells) {
  const { left, top, side } = MATRIX;
  const step = side / Math.ceil(matrix.ranks / matrix.block);
  const weight = (cell) => Math.log1p(cell[byId("weighting").value]);
  const most = cells.reduce((found, cell) => Math.max(found, weight(cell)), 0);
  // The scale spans a factor of ten at least, so that an even matrix looks even.
  const least = cells.reduce((found, cell) => Math.min(found, weight(cell)), most - Math.LN10);
  const edge = (block) => Math.round(block * step);
  const gap = step >= 8 ? 1 : 0;
  box(pen, "#f3f5f8", left, top, side, side);
  for (const cell of cells) {
    const size = (block) => edge(block + 1) - edge(block) - gap;
    const colour = `rgb(${ramp(TRAFFIC_SCALE, (weight(cell) - least) / (most - least))})`;
    box(pen, colour, left + edge(cell.to), top + edge(cell.from), size(cell.to), size(cell.from));
  }
  const stride = 2 ** Math.max(0, Math.ceil(Math.log2(matrix.ranks / (matrix.ranks > 1000 ? 4 : 8))));
  for (let rank = 0; rank < matrix.ranks; rank += stride) {
    const at = (Math.floor(rank / matrix.block) + 0.5) * step;
    write(pen, scaled(rank), left + at, top - 8, { align: "center" });
    write(pen, scaled(rank), left - 5, top + at + 1, { align: "right" });
  }
  write(pen, "receiver", left + side / 2, 7, { align: "center" });
  pen.rotate(-Math.PI / 2);
  write(pen, "sender", -top - side / 2, 7, { align: "center" });
}

function describeMatrix(matrix, cells, x, y) {
  const blocks = Math.ceil(matrix.ranks / matrix.block);
  const [to, from] = [x - MATRIX.left, y - MATRIX.top].map((offset) => Math.floor((offset / MATRIX.side) * blocks));
  if (Math.min(from, to) < 0 || Math.max(from, to) >= blocks) return null;
  const ranks = (block) => {
    const [first, last] = [block * matrix.block, Math.min((block + 1) * matrix.block, matrix.ranks) - 1];
    return first === last ? `rank ${first}` : `ranks ${first}–${last}`;
  };
  const cell = cells.find((one) => one.from === from && one.to === to);
  return [`From ${ranks(from)} to ${ranks(to)}`, cell ? volumeText([cell]) : "no messages"];
}

function volumeText(cells) {
  return `${counted(sum(cells, (cell) => cell.messages), "message")}, ${scaled(sum(cells, (cell) => cell.bytes), "B")}`;
}

function matrixCaption(matrix, cells) {
  const input = data.inputs[matrix.input];
  const [name, ...aliases] = matrix.topology;
  const otherwise = matrix.linked === 0 ? "no messages between ranks" : input.inputs > 1 ? "several inputs" : "irregular";
  const among = matrix.linked > 0 && matrix.linked < matrix.ranks ? `${grouped(matrix.linked)} of ` : "";
  const notes = [
    aliases.length > 0 && `The same as: ${aliases.join("; ")}`,
    cells.length > 0 && `${volumeText(cells)} among ${among}${counted(matrix.ranks, "rank")}`,
    matrix.elsewhere > 0 && `Not drawn: ${counted(matrix.elsewhere, "message")} to other inputs or unknown ranks`,
    matrix.collectives > 0 && `Not drawn: ${counted(matrix.collectives, "collective call")}`,
  ];
  return element("figcaption", {},
    element("b", {}, input.label),
    element("span", { className: name ? "topology" : "topology none" }, name ?? otherwise),
    ...notes.filter(Boolean).map((note) => element("div", {}, note)));
}

function showMatrices(matrices) {
  byId("traffic").replaceChildren();
  for (const matrix of matrices) {
    const cells = cellsOf(matrix);
    const figure = element("figure", {}, matrixCaption(matrix, cells));
    byId("traffic").append(figure);
    if (cells.length > 0) {
      const canvas = figure.appendChild(element("canvas"));
      drawMatrix(blank(canvas), matrix, cells);
      onHover(canvas, (x, y) => describeMatrix(matrix, cells, x * canvas.clientWidth, y * canvas.clientHeight));
    }
  }
  byId("weighting").onchange = () => showMatrices(matrices);
}

function setUpTraffic() {
  const any = data.traffic.some((matrix) => matrix.cells.length > 0);
  byId("panels").classList.toggle("side-by-side", any && data.inputs.length === 1);
  byId("weighting-label").hidden = !any;
  byId("traffic-note").textContent = any
    ? "Point-to-point messages within each input. Darker is more, on a logarithmic scale"
    : "No point-to-point messages within an input";
  paged(byId("traffic-pager"), data.traffic, 6, showMatrices);
}
