// The details of whatever is pointed at, touched or reached by the keyboard.

/** Shows the lines beside a point of the window. */
function showDetails(lines, x, y, withCursor = false) {
  const [tooltip, cursor] = [byId("tooltip"), byId("cursor")];
  tooltip.hidden = !lines;
  cursor.hidden = !withCursor;
  Object.assign(cursor.style, { left: `${scrollX + x}px`, top: `${scrollY + y}px` });
  if (!lines) return;
  tooltip.replaceChildren(...lines.filter(Boolean).map((line) => element("div", {}, ...[line].flat())));
  const beside = (at, size, room) => Math.max(at + size + 20 < room ? at + 14 : at - size - 14, 0);
  tooltip.style.left = `${scrollX + beside(x, tooltip.offsetWidth, document.documentElement.clientWidth)}px`;
  tooltip.style.top = `${scrollY + beside(y, tooltip.offsetHeight, innerHeight)}px`;
}

const hideDetails = () => showDetails(null, 0, 0);

/** Where an event is in its target, from 0 to 1. */
function placeIn(target, event) {
  const frame = target.getBoundingClientRect();
  const inside = (offset, size) => clamp(offset / size, 0, 0.999999);
  return { frame, x: inside(event.clientX - frame.left, frame.width),
    y: inside(event.clientY - frame.top, frame.height) };
}

/** Shows the lines that `describe(x, y)` returns for the pointer or a finger. */
function onPointing(target, describe) {
  const follow = (event) => {
    const { x, y } = placeIn(target, event);
    showDetails(event.buttons ? null : describe(x, y), event.clientX, event.clientY, event.pointerType === "touch");
  };
  target.addEventListener("pointermove", follow);
  target.addEventListener("pointerup", follow);
  target.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && hideDetails());
}

function showDetailsAt(target, describe, x, y, withCursor) {
  const frame = target.getBoundingClientRect();
  showDetails(describe(x, y), frame.left + x * frame.width, frame.top + y * frame.height, withCursor);
}

/** For an element with one set of details, which the keyboard gets by the focus. */
function withDetails(target, describe) {
  target.tabIndex = 0;
  onPointing(target, describe);
  target.addEventListener("focus", () => showDetailsAt(target, describe, 0.5, 0.9, false));
  target.addEventListener("blur", hideDetails);
  return target;
}

/** The middles of `count` equal parts. */
const middles = (count) => Array.from({ length: count }, (_, at) => (at + 0.5) / count);

/**
 * For a picture, in which the arrow keys move among the places that `across()` and `down()` list, and Home and End
 * go to the first and last. Enter calls `choose(x, y)`, as a click does.
 */
function makeExplorable(canvas, { describe, across, down = () => [0.5], choose }) {
  let [column, line] = [0, 0];
  const move = (right, lower) => {
    const [xs, ys] = [across(), down()];
    [column, line] = [clamp(column + right, 0, xs.length - 1), clamp(line + lower, 0, ys.length - 1)];
    showDetailsAt(canvas, describe, xs[column], ys[line], true);
    return [xs[column], ys[line]];
  };
  const moves = {
    ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1], Home: [-1e9, 0], End: [1e9, 0],
  };
  Object.assign(canvas, { tabIndex: 0 }).setAttribute("role", "img");
  onPointing(canvas, describe);
  canvas.addEventListener("focus", () => move(0, 0));
  canvas.addEventListener("blur", hideDetails);
  canvas.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter") choose?.(...move(0, 0));
    if (!moves[event.key]) return;
    event.preventDefault();
    move(...moves[event.key]);
  });
}

/** A name that may have been shortened, and that shows itself whole. */
function nameTag(tag, properties, colour, short, whole) {
  const node = element(tag, properties, colour && swatch(colour), short);
  return short === whole ? node : withDetails(node, () => [whole]);
}

/** A line for each activity that has any of the time. */
function activityLines(amounts) {
  const texts = percents(amounts);
  return ACTIVITIES.map(({ name, colour }, at) => amounts[at] > 0 && [swatch(colour), `${texts[at]} ${name}`]);
}

function setUpPointing() {
  addEventListener("pointerdown", hideDetails, true);
  addEventListener("keydown", (event) => event.key === "Escape" && hideDetails());
}
