// The time axis that the stacked panels share, and zooming on it.

/** The part of the axis on show, from 0 to 1, and the timeline's rows on show. */
const view = { from: 0, to: 1, firstRow: 0, endRow: rows.length };
const painters = [];
let repaintIsDue = false;

const xOf = (time, width) => ((time - view.from) / (view.to - view.from)) * width;
const timeAt = (x) => view.from + x * (view.to - view.from);

function repaint() {
  repaintIsDue = false;
  byId("reset").disabled = view.to - view.from === 1 && view.endRow - view.firstRow === rows.length;
  for (const paint of painters) paint();
}

function show(from, to) {
  const length = clamp(to - from, 16 / data.timeline.columns, 1);
  view.from = clamp((from + to - length) / 2, 0, 1 - length);
  view.to = view.from + length;
  if (!repaintIsDue) requestAnimationFrame(repaint);
  repaintIsDue = true;
}

function showAll() {
  Object.assign(view, { firstRow: 0, endRow: rows.length });
  show(0, 1);
}

function zoomBy(factor, x = 0.5) {
  const length = clamp((view.to - view.from) * factor, 16 / data.timeline.columns, 1);
  show(timeAt(x) - x * length, timeAt(x) + (1 - x) * length);
}

const panBy = (widths) => show(timeAt(widths), timeAt(1 + widths));

/** The columns, of `count` on the whole axis, that a pixel of a panel shows: the first and the one after the last. */
function columnsAt(pixel, width, count) {
  const first = Math.min(Math.floor(timeAt(pixel / width) * count), count - 1);
  return [first, clamp(Math.floor(timeAt((pixel + 1) / width) * count), first + 1, count)];
}

/** Round times on show, some hundred pixels apart, each with its `x` and its `label`. */
function ticks(width) {
  const unit = timeUnit(view.to * data.duration);
  const least = (((view.to - view.from) * data.duration) / unit[0]) * (90 / width);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].find((factor) => factor * power >= least) * power * unit[0];
  const found = [];
  for (let n = Math.ceil((view.from * data.duration) / step); n * step <= view.to * data.duration; n++) {
    found.push({ x: Math.round(xOf((n * step) / data.duration, width)), label: moment(n * step, step, unit) });
  }
  return found;
}

function drawGrid(pen) {
  for (const tick of ticks(pen.width)) box(pen, GRID, tick.x, 0, 1, pen.height);
}

/** `pickRows(top, bottom)`, if given, also gets the height of a dragged box. */
function makeZoomable(canvas, pickRows) {
  const selection = byId("selection");
  let start = null;
  const place = (event) => {
    const frame = canvas.getBoundingClientRect();
    const [x, y] = [(event.clientX - frame.left) / frame.width, (event.clientY - frame.top) / frame.height];
    return { frame, x: clamp(x, 0, 1), y: clamp(y, 0, 1) };
  };
  /** A drag that is short in one direction keeps all of that direction. */
  const dragged = (now) => {
    const extent = (a, b, size, least) => (Math.abs(a - b) * size < least ? null : [Math.min(a, b), Math.max(a, b)]);
    const across = extent(start.x, now.x, now.frame.width, 6);
    const down = pickRows && extent(start.y, now.y, now.frame.height, 20);
    return across || down ? [...(across || [0, 1]), ...(down || [0, 1])] : null;
  };
  canvas.classList.add("plot");
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    event.preventDefault();
    start = { ...place(event), pans: event.shiftKey };
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!start) return;
    const now = place(event);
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
      left: `${now.frame.left + left * now.frame.width}px`,
      width: `${(right - left) * now.frame.width}px`,
      top: `${now.frame.top + top * now.frame.height}px`,
      height: `${(bottom - top) * now.frame.height}px`,
    });
  });
  canvas.addEventListener("pointerup", (event) => {
    const area = start && !start.pans && dragged(place(event));
    if (!area) return;
    pickRows?.(area[2], area[3]);
    show(timeAt(area[0]), timeAt(area[1]));
  });
  canvas.addEventListener("lostpointercapture", () => {
    start = null;
    selection.hidden = true;
  });
  canvas.addEventListener("dblclick", showAll);
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomBy(Math.exp(clamp(event.deltaY, -40, 40) / 100), place(event).x);
  }, { passive: false });
}

/**
 * Adds a panel on the time axis to `parent`. Beside it stands the caption: lines of text, or a function that draws
 * it. `scale()` names its top and bottom, and `describe(pixel, width, y)` gives the tooltip.
 */
function addTrack(parent, { height, caption, scale = () => [], draw, describe, pickRows }) {
  const canvas = element("canvas");
  const drawsCaption = typeof caption === "function";
  const gutter = drawsCaption
    ? element("canvas")
    : element("div", { className: "caption", title: caption[0] },
        ...caption.map((line) => element("div", {}, ...[line].flat())));
  canvas.style.height = `${height}px`;
  if (drawsCaption) gutter.style.height = canvas.style.height;
  const ends = element("div", { className: "scale" });
  parent.append(element("div", { className: "track" }, gutter, canvas, ends));
  makeZoomable(canvas, pickRows);
  onHover(canvas, (x, y) => describe(Math.floor(x * canvas.clientWidth), canvas.clientWidth, y));
  painters.push(() => {
    if (drawsCaption) caption(blank(gutter));
    ends.replaceChildren(...scale().map((text) => element("div", {}, text)));
    draw(blank(canvas));
  });
}

function setUpAxis() {
  makeZoomable(byId("ruler"));
  painters.push(() => {
    const pen = blank(byId("ruler"));
    box(pen, "#b9c1cb", 0, pen.height - 1, pen.width, 1);
    for (const { x, label } of ticks(pen.width)) {
      const half = pen.measureText(label).width / 2;
      box(pen, "#b9c1cb", x, pen.height - 6, 1, 6);
      write(pen, label, clamp(x, half, pen.width - half), 12, { align: "center", colour: INK });
    }
  });
  byId("zoom-in").onclick = () => zoomBy(0.5);
  byId("zoom-out").onclick = () => zoomBy(2);
  byId("earlier").onclick = () => panBy(-0.5);
  byId("later").onclick = () => panBy(0.5);
  byId("reset").onclick = showAll;
  addEventListener("resize", repaint);
}
