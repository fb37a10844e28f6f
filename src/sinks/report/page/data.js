// The data that the program wrote into the page, unpacked.

const data = JSON.parse(document.getElementById("data").textContent);

/** Reads numbers of `digits` digits in base 64, where `*` and three digits repeat the last one. */
function unpack(text, digits) {
  const values = new Uint8Array(128);
  [..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"].forEach((c, i) => {
    values[c.charCodeAt(0)] = i;
  });
  let at = 0;
  const take = (count) => {
    let number = 0;
    while (count-- > 0) number = number * 64 + values[text.charCodeAt(at++)];
    return number;
  };
  const numbers = [];
  while (at < text.length) {
    if (text[at] === "*") {
      at++;
      for (let repeats = take(3); repeats > 0; repeats--) numbers.push(numbers[numbers.length - 1]);
    } else {
      numbers.push(take(digits));
    }
  }
  return numbers;
}

/** A value from `low` to `high` for each column, or NaN where there is none. */
function unpackCurve(text, low = 0, high = 1) {
  const gap = 4095;
  return unpack(text, 2).map((n) => (n === gap ? NaN : low * (1 - n / (gap - 1)) + high * (n / (gap - 1))));
}

const sum = (items, value = (item) => item) => items.reduce((total, item) => total + value(item), 0);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** A cell's two shares count in twentieths. */
const WHOLE = 20;
/** The region of a cell in which no location is there. */
const ABSENT = 0;

/**
 * A row has its cells from column `first` on, of `columns` on the whole axis. One that only labels time has no
 * `locations`, and is left out if it has just one label.
 */
const rows = data.timeline.map(([id, input, kind, name, details, locations, columns, first, packed]) => {
  const cells = unpack(packed, 3);
  const steps = WHOLE + 1;
  return {
    id, input, kind, name, details, locations, columns, first,
    regions: Uint16Array.from(cells, (cell) => cell / (steps * steps)),
    shares: Uint8Array.from(cells, (cell) => Math.floor(cell / steps) % steps),
    waits: Uint8Array.from(cells, (cell) => cell % steps),
  };
}).filter((row) => row.locations > 0 || new Set([ABSENT, ...row.regions]).size > 2);
const placesOfRows = new Map(rows.map((row, place) => [row.id, place]));
/** The first row of an input, and the one after its last. */
const rowsOfInput = (input) =>
  [rows.findIndex((row) => row.input === input), rows.findLastIndex((row) => row.input === input) + 1];
const withInput = (input, name) => (data.inputs.length > 1 ? `${data.inputs[input].label}: ${name}` : name);

const ACTIVITIES = [
  { name: "work", colour: "#6fa3d8" },
  { name: "communication", colour: "#e0523a" },
  { name: "synchronisation", colour: "#f0b429" },
  { name: "I/O", colour: "#8763c2" },
  { name: "idle", colour: "#d2d5d9" },
];
const [WORK, IDLE, ANNOTATION] = [0, 4, 5];

/** Those after `ABSENT` stand for the others of each activity, and the rest for one region each. */
const regions = data.regions.map(([name, activity, colour, listed]) => ({ name, activity, colour, listed }));
/** The entry of the legend whose colour a region has. */
const byColour = (region) => (regions[region].listed || region === ABSENT ? region : 1 + regions[region].activity);

/** Each node of a tree has its `children`, and its leaves from `first` up to `end`. */
function unpackTree(packed) {
  const nodes = packed.map(([name, parent, first, end]) => ({ name, parent, first, end, children: [] }));
  for (const node of nodes) {
    node.parent = nodes[node.parent];
    node.parent?.children.push(node);
  }
  return nodes;
}

/**
 * A place on the axis runs from 0 to 1. Time passes evenly within each piece, which lies `from` one place `to` another
 * and covers `seconds` from `start`. A piece that is a `fold` holds a gap between runs.
 */
const pieces = data.axis.map(([from, start, seconds, fold], at) =>
  ({ from, to: data.axis[at + 1]?.[0] ?? 1, start, seconds, fold }));
const pieceAt = (place) => pieces.find((piece) => place < piece.to) ?? pieces.at(-1);

function secondsAt(place) {
  const { from, to, start, seconds } = pieceAt(place);
  return start + ((place - from) / (to - from)) * seconds;
}

/** The seconds between two places, without the folds. */
const secondsBetween = (from, to) => sum(pieces, (piece) => (piece.fold ? 0
  : (Math.max(Math.min(to, piece.to) - Math.max(from, piece.from), 0) / (piece.to - piece.from)) * piece.seconds));
