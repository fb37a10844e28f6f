// Elements and canvases. Text from the trace enters the page only as text nodes, labels and canvas text.

const INK = "#1c2530";
const SOFT = "#5f6b7a";
const GRID = "#e6eaee";
const TICK = "#b9c1cb";
const PAPER = "#f8f9fb";

const byId = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child));
  return node;
}

/** A panel is hidden until it is asked for, so one with nothing to say is left out. */
const openPanel = (id) => Object.assign(byId(id), { hidden: false });

function swatch(colour, className = "swatch") {
  const node = element("span", { className });
  node.style.background = colour;
  return node;
}

/** A scale of colours, between the values at its ends. */
const colourKey = (stops, low, high) => element("li", {}, low, swatch(`linear-gradient(90deg, ${stops})`, "key"), high);

function bar(share, colour) {
  const node = element("div", { className: "bar" });
  Object.assign(node.style, { width: `${100 * share}%`, background: colour });
  return node;
}

/** Each title comes with the class of its column. */
function tableOf(titles, lines) {
  const heads = titles.map(([title, className]) => element("th", { className }, title));
  return element("table", {}, element("thead", {}, element("tr", {}, ...heads)), element("tbody", {}, ...lines));
}

const followers = [];

/** Calls `follow` now, and after each change of a control. */
function onChoice(control, follow) {
  control.addEventListener(control.type === "range" ? "input" : "change", () => {
    follow();
    repaint();
  });
  followers.push(follow);
  follow();
}

/** After Back, a browser may put the controls back without an event. */
function followControls() {
  for (const follow of followers) follow();
  repaint();
}

/** Shows the first `count` of the elements, and returns a button for the others, if there are any. */
function firstFew(nodes, count, onOpen = () => {}) {
  const rest = nodes.slice(count);
  for (const node of rest) node.hidden = true;
  const button = element("button", { className: "more" }, `Show ${grouped(rest.length)} more`);
  button.onclick = () => {
    for (const node of rest) node.hidden = false;
    button.remove();
    onOpen();
  };
  return rest.length > 0 ? button : "";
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

function write(pen, text, x, y, { colour = SOFT, align = "left" } = {}) {
  pen.fillStyle = colour;
  pen.textAlign = align;
  pen.fillText(text, x, y);
}

const fitted = (pen, room, names) => shortened(names, (text) => pen.measureText(text).width <= room);

/** Labels as many of the equal rows as there is room for, and gives the same as the canvas's text. A name may be
 * shortened, but not its tail. */
function labelRows(pen, names, { colour = SOFT, left = 0, tails = [] } = {}) {
  const step = pen.height / names.length;
  const stride = step >= 12 ? 1 : 2 ** Math.ceil(Math.log2(16 / step));
  const room = pen.width - 10 - left - Math.max(0, ...tails.map((tail) => pen.measureText(tail).width));
  const texts = fitted(pen, room, names.filter((_, index) => index % stride === 0))
    .map((text, at) => text + (tails[at * stride] ?? ""));
  texts.forEach((text, at) => {
    const y = (at * stride + 0.5) * step;
    if (stride > 1) box(pen, TICK, pen.width - 6, Math.floor(y), 5, 1);
    write(pen, text, pen.width - 10, clamp(y, 6, pen.height - 6), { align: "right", colour });
  });
  pen.canvas.ariaLabel = texts.join("; ");
}

/** Calls `show` with `size()` of the inputs' items at a time, and puts buttons for the others into `place`. */
function paged(place, items, size, show) {
  const labels = shortenedTo(24, items.map((item) => data.inputs[item.input].label));
  let shown = { first: 0, count: 0 };
  const turnTo = (first) => {
    const count = size();
    const end = Math.min(first + count, items.length);
    shown = { first, count };
    show(items.slice(first, end));
    place.replaceChildren();
    if (items.length <= count) return;
    const choice = element("select", { ariaLabel: "Inputs", onchange: () => turnTo(Number(choice.value)) });
    for (let at = 0; at < items.length; at += count) {
      choice.append(element("option", { value: at, selected: at === first }, `from ${labels[at]}`));
    }
    place.append(element("span", { className: "buttons" },
      `${grouped(first + 1)}–${grouped(end)} of ${grouped(items.length)} `,
      element("button", { ariaLabel: "Earlier inputs", disabled: first === 0, onclick: () => turnTo(first - count) },
        "‹"),
      choice,
      element("button", { ariaLabel: "Later inputs", disabled: end === items.length, onclick: () => turnTo(end) },
        "›")));
  };
  addEventListener("resize", () => size() !== shown.count && turnTo(shown.first - (shown.first % size())));
  turnTo(0);
}
