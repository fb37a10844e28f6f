// Elements, canvases and the tooltip. Text from the trace enters the page only as text nodes and canvas text.

const INK = "#1c2530";
const SOFT = "#5f6b7a";
const GRID = "#e6eaee";

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function swatch(colour) {
  const node = element("span", { className: "swatch" });
  node.style.background = colour;
  return node;
}

const channels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));

/** The colour at `share`, from 0 to 1, of a scale through `stops`. */
function ramp(stops, share) {
  const place = clamp(share, 0, 1) * (stops.length - 1);
  const below = Math.min(Math.floor(place), stops.length - 2);
  const [from, to] = [channels(stops[below]), channels(stops[below + 1])];
  return from.map((value, i) => Math.round(value + (to[i] - value) * (place - below)));
}

/** Clears a canvas and returns its context, which counts in CSS pixels, with its `width` and `height`. */
function blank(canvas) {
  const [width, height] = [Math.max(canvas.clientWidth, 1), Math.max(canvas.clientHeight, 1)];
  canvas.width = Math.ceil(width * devicePixelRatio);
  canvas.height = Math.ceil(height * devicePixelRatio);
  const pen = canvas.getContext("2d");
  pen.scale(canvas.width / width, canvas.height / height);
  pen.font = `11px ${getComputedStyle(canvas).fontFamily}`;
  pen.textBaseline = "middle";
  return Object.assign(pen, { width, height });
}

function box(pen, colour, x, y, width, height) {
  pen.fillStyle = colour;
  pen.fillRect(x, y, width, height);
}

/** Writes text, without its middle if it is wider than `room`. */
function write(pen, text, x, y, { colour = SOFT, align = "left", room = Infinity } = {}) {
  const letters = [...text];
  let shown = text;
  for (let kept = letters.length - 1; kept > 0 && pen.measureText(shown).width > room; kept--) {
    const tail = Math.floor(kept / 2);
    shown = `${letters.slice(0, kept - tail).join("")}…${letters.slice(letters.length - tail).join("")}`;
  }
  pen.fillStyle = colour;
  pen.textAlign = align;
  pen.fillText(shown, x, y);
}

/** Shows the lines that `describe(x, y)` returns for the pointer, whose place in the target runs from 0 to 1. */
function onHover(target, describe) {
  const tooltip = byId("tooltip");
  target.addEventListener("pointermove", (event) => {
    const frame = target.getBoundingClientRect();
    const inside = (offset, size) => clamp(offset / size, 0, 0.999999);
    const lines = event.buttons
      ? null
      : describe(inside(event.clientX - frame.left, frame.width), inside(event.clientY - frame.top, frame.height));
    tooltip.hidden = !lines;
    if (!lines) return;
    tooltip.replaceChildren(...lines.filter(Boolean).map((line) => element("div", {}, ...[line].flat())));
    const beside = (at, size, room) => `${Math.max(at + size + 20 < room ? at + 14 : at - size - 14, 0)}px`;
    tooltip.style.left = beside(event.clientX, tooltip.offsetWidth, document.documentElement.clientWidth);
    tooltip.style.top = beside(event.clientY, tooltip.offsetHeight, innerHeight);
  });
  target.addEventListener("pointerleave", () => {
    tooltip.hidden = true;
  });
}

/** Calls `show` with `size` of the inputs' items at a time, and puts buttons for the others into `place`. */
function paged(place, items, size, show) {
  const turnTo = (first) => {
    const end = Math.min(first + size, items.length);
    show(items.slice(first, end));
    if (items.length <= size) return;
    const choice = element("select", { ariaLabel: "Inputs", onchange: () => turnTo(Number(choice.value)) });
    for (let at = 0; at < items.length; at += size) {
      const label = data.inputs[items[at].input].label.slice(0, 24);
      choice.append(element("option", { value: at, selected: at === first }, `from ${label}`));
    }
    place.replaceChildren(element("span", { className: "buttons" },
      `${grouped(first + 1)}–${grouped(end)} of ${grouped(items.length)} `,
      element("button", { disabled: first === 0, onclick: () => turnTo(first - size) }, "‹"),
      choice,
      element("button", { disabled: end === items.length, onclick: () => turnTo(end) }, "›")));
  };
  turnTo(0);
}
