// The time axis that the stacked panels share, and zooming on it.

/** The part of the axis on show, the timeline's rows on show, and the place that a link has led to. */
const view = { from: 0, to: 1, firstRow: 0, endRow: rows.length, target: null };
const painters = [];

const xOf = (place, width) => ((place - view.from) / (view.to - view.from)) * width;
const placeAt = (x) => view.from + x * (view.to - view.from);

function repaint() {
  for (const paint of painters) paint();
}

/** The narrowest view around a place: 16 of the finest columns there. */
function narrowest(place) {
  const here =
    rows.filter((row) => row.first <= place * row.columns && place * row.columns <= row.first + row.shares.length);
  return 16 / Math.max(1024, ...here.map((row) => row.columns));
}

function show(from, to) {
  const length = clamp(to - from, narrowest((from + to) / 2), 1);
  view.from = clamp((from + to - length) / 2, 0, 1 - length);
  view.to = view.from + length;
  repaint();
}

function showRows(first, end) {
  const count = Math.min(end - first, rows.length);
  view.firstRow = clamp(first, 0, rows.length - count);
  view.endRow = view.firstRow + count;
}

function showAll() {
  view.target = null;
  showRows(0, rows.length);
  show(0, 1);
}

/** Zooming out brings rows back too. */
function zoomBy(factor, x = 0.5) {
  const length = clamp((view.to - view.from) * factor, narrowest(placeAt(x)), 1);
  const more = length === 1 ? rows.length : Math.ceil(((view.endRow - view.firstRow) * (factor - 1)) / 2);
  if (factor > 1) showRows(view.firstRow - more, view.endRow + more);
  show(placeAt(x) - x * length, placeAt(x) + (1 - x) * length);
}

const panBy = (widths) => show(placeAt(widths), placeAt(1 + widths));

/** Shows a time of some rows in its surroundings, and frames it in the timeline. */
function goTo(from, to, firstRow = 0, endRow = rows.length) {
  const spare = Math.max(24, endRow - firstRow);
  view.target = { from, to, firstRow, endRow };
  showRows(firstRow - spare, endRow + spare);
  show(from - (to - from), to + (to - from));
  byId("timeline").scrollIntoView({ block: "center" });
}

const linkTo = (place, ...children) =>
  element("button", { className: "link", onclick: () => goTo(...place) }, ...children);

/** The columns, of `count` on the whole axis, that a pixel of a panel shows: the first and the one after the last. */
function columnsAt(pixel, width, count) {
  const first = Math.min(Math.floor(placeAt(pixel / width) * count), count - 1);
  return [first, clamp(Math.floor(placeAt((pixel + 1) / width) * count + 1e-6), first + 1, count)];
}

/** Round times on show, some hundred pixels apart, each with its `x` and its `label`. */
function ticks(width) {
  const found = [];
  for (const piece of pieces.filter(({ from, to, fold }) => !fold && to > view.from && from < view.to)) {
    const pace = piece.seconds / (piece.to - piece.from);
    const [first, last] = [view.from, view.to].map((place) => clamp((place - piece.from) * pace, 0, piece.seconds));
    const unit = timeUnit(last);
    const least = (((view.to - view.from) * pace) / unit[0]) * (Math.min(90, width / 3.5) / width);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = [1, 2, 5, 10].find((factor) => factor * power >= least) * power * unit[0];
    for (let n = Math.ceil(first / step); n * step <= last; n++) {
      const own = moment(n * step, step, unit);
      const label = piece.from === 0 ? own : n === 0 ? duration(piece.start) : `+${own}`;
      found.push({ x: Math.round(xOf(piece.from + (n * step) / pace, width)), label, isStart: n === 0 });
    }
  }
  return found;
}

function drawGrid(pen) {
  for (const tick of ticks(pen.width)) box(pen, GRID, tick.x, 0, 1, pen.height);
}

function drawFolds(pen) {
  for (const { from, to } of pieces.filter((piece) => piece.fold && piece.to > view.from && piece.from < view.to)) {
    const [left, right] = [from, to].map((place) => clamp(xOf(place, pen.width), 0, pen.width));
    pen.clearRect(left, 0, right - left, pen.height);
    for (let y = 0; y < pen.height; y += 6) box(pen, "#c9cfd6", left, y, right - left, 2);
  }
}

function describeFold(place) {
  const piece = pieceAt(place);
  return piece.fold && [`A gap of ${duration(piece.seconds)}, folded`, "No run with calls is under way"];
}

/** `pickRows(top, bottom)`, if given, also gets the height of a dragged box, and `choose(x, y)` gets a click. */
function makeZoomable(canvas, { pickRows, choose } = {}) {
  const selection = byId("selection");
  let start = null;
  /** A hand that drags along the axis slants, so only a box that is clearly meant picks rows. */
  const dragged = (now) => {
    const [wide, high] = [Math.abs(start.x - now.x) * now.frame.width, Math.abs(start.y - now.y) * now.frame.height];
    const across = wide >= 6 && [start.x, now.x].sort((a, b) => a - b);
    const down = pickRows && high >= Math.max(40, wide / 3) && [start.y, now.y].sort((a, b) => a - b);
    return across || down ? [...(across || [0, 1]), ...(down || [0, 1])] : null;
  };
  canvas.classList.add("plot");
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    event.preventDefault();
    start = { ...placeIn(canvas, event), pans: event.shiftKey };
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!start) return;
    const now = placeIn(canvas, event);
    if (start.pans) {
      panBy(start.x - now.x);
      start.x = now.x;
      return;
    }
    const area = dragged(now);
    selection.hidden = !area;
    if (!area) return;
    const [left, right, top, bottom] = area;
    Object.assign(selection.style, {
      left: `${scrollX + now.frame.left + left * now.frame.width}px`,
      width: `${(right - left) * now.frame.width}px`,
      top: `${scrollY + now.frame.top + top * now.frame.height}px`,
      height: `${(bottom - top) * now.frame.height}px`,
    });
  });
  canvas.addEventListener("pointerup", (event) => {
    if (!start || start.pans) return;
    const area = dragged(placeIn(canvas, event));
    if (!area) {
      choose?.(start.x, start.y);
      return;
    }
    pickRows?.(area[2], area[3]);
    show(placeAt(area[0]), placeAt(area[1]));
  });
  canvas.addEventListener("lostpointercapture", () => {
    start = null;
    selection.hidden = true;
  });
  canvas.addEventListener("dblclick", showAll);
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomBy(Math.exp(clamp(event.deltaY, -40, 40) / 100), placeIn(canvas, event).x);
  }, { passive: false });
}

/**
 * Adds a panel on the time axis to `parent`, and returns it. Beside it stands the `caption`: lines of text, or a
 * function that draws it, and then `names(y)` gives its details. `scale()` names the top and bottom, `summary()` is
 * the picture as text, and `describe(pixel, width, y)` gives the details. The rest is as for `makeExplorable`.
 */
function addTrack(parent, { height, caption, names, scale = () => [], summary, draw, describe, ...handling }) {
  const canvas = element("canvas");
  const gutter = names ? element("canvas")
    : element("div", { className: "caption" }, ...caption.map((line) => element("div", {}, ...[line].flat())));
  canvas.style.height = `${height}px`;
  if (names) {
    gutter.style.height = canvas.style.height;
    gutter.setAttribute("role", "img");
    onPointing(gutter, (x, y) => names(y));
  }
  const ends = element("div", { className: "scale" });
  const track = parent.appendChild(element("div", { className: "track" }, gutter, canvas, ends));
  makeZoomable(canvas, handling);
  makeExplorable(canvas, {
    across: () => [0, ...middles(40), 0.999999],
    ...handling,
    describe: (x, y) => describeFold(placeAt(x)) || describe(Math.floor(x * canvas.clientWidth), canvas.clientWidth, y),
  });
  painters.push(() => {
    if (track.closest("[hidden]")) return;
    if (names) caption(blank(gutter));
    ends.replaceChildren(...scale().map((text) => element("div", {}, text)));
    canvas.ariaLabel = summary();
    const pen = blank(canvas);
    draw(pen);
    drawFolds(pen);
  });
  return track;
}

function drawRuler(pen) {
  const found = ticks(pen.width).map((tick) => {
    const half = pen.measureText(tick.label).width / 2;
    const middle = clamp(tick.x, half, pen.width - half);
    return { ...tick, middle, left: middle - half - 4, right: middle + half + 4 };
  });
  const written = [];
  drawFolds(pen);
  pen.clearRect(0, 0, pen.width, pen.height - 10);
  box(pen, TICK, 0, pen.height - 1, pen.width, 1);
  for (const tick of found.sort((a, b) => b.isStart - a.isStart)) {
    if (written.some(({ left, right }) => tick.left < right && left < tick.right)) continue;
    written.push(tick);
    box(pen, TICK, tick.x, pen.height - 6, 1, 6);
    write(pen, tick.label, tick.middle, 11, { align: "center", colour: INK });
  }
  pen.canvas.ariaLabel = `Time axis, ${period(view.from, view.to)}`;
}

/** Says what the zoom hides, and how to see more than the page holds. */
function describeView() {
  const isNarrowest = view.to - view.from <= narrowest(placeAt(0.5)) * 1.001;
  const [allTime, allRows] = [view.to - view.from === 1, view.endRow - view.firstRow === rows.length];
  byId("zoom-in").disabled = isNarrowest;
  byId("zoom-out").disabled = allTime && allRows;
  byId("reset").disabled = allTime && allRows && !view.target;
  byId("earlier").disabled = view.from === 0;
  byId("later").disabled = view.to >= 1 - 1e-12;
  const ends = [secondsAt(view.from), secondsAt(view.to)];
  const digits = clamp(Math.ceil(-Math.log10((ends[1] - ends[0]) / 1000)), 0, 9);
  const [from, to] = ends.map((seconds) => seconds.toFixed(digits));
  const command = `froom-mpi report INPUT… --from ${from}s --to ${to}s -o closer.html`;
  const rowsText = `Rows ${grouped(view.firstRow + 1)}–${grouped(view.endRow)} of ${grouped(rows.length)}. `;
  byId("view-note").replaceChildren(
    allRows ? "" : element("b", {}, rowsText),
    ...(allTime ? [] : [isNarrowest ? "The page holds no more detail. Look closer with " : "In more detail: ",
      element("code", {}, command)]));
}

function setUpAxis() {
  makeZoomable(byId("ruler"));
  onPointing(byId("ruler"), (x) => describeFold(placeAt(x)));
  painters.push(describeView, () => drawRuler(blank(byId("ruler"))));
  byId("zoom-in").onclick = () => zoomBy(0.5);
  byId("zoom-out").onclick = () => zoomBy(2);
  byId("earlier").onclick = () => panBy(-0.5);
  byId("later").onclick = () => panBy(0.5);
  byId("reset").onclick = showAll;
  addEventListener("resize", repaint);
}
