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

/** A cell's two shares count in twentieths. */
const WHOLE = 20;

const rows = data.timeline.rows.map((row) => {
  const cells = unpack(row.cells, 3);
  const steps = WHOLE + 1;
  return {
    ...row,
    regions: Uint16Array.from(cells, (cell) => cell / (steps * steps)),
    shares: Uint8Array.from(cells, (cell) => Math.floor(cell / steps) % steps),
    waits: Uint8Array.from(cells, (cell) => cell % steps),
  };
});

const NO_CALL = 0;
const OTHERS = 1;
const [WORKING, IN_MPI, IDLE] = [0, 1, 2];

// Work is cool, MPI is warm and idling is grey. Each list ends in the colour for regions that have none of their own.
const palettes = [
  ["#3d7fc4", "#2fa88a", "#8763c2", "#86bb4a", "#4cc0dc", "#27488c", "#1c6e52", "#c58ad8", "#a9a63a", "#5b3a8e",
   "#93b5f0", "#2b7480", "#8d9db1"],
  ["#e0523a", "#f5a031", "#a8233f", "#f3cf4a", "#ee7fa5", "#a5622c", "#d9a595"],
  ["#8b8378", "#5f5a54", "#b5aea4"],
];

/** The regions after the first two are in the order in which they deserve a colour. */
const regions = data.regions.map(([name, state]) => ({ name, state, colour: palettes[state].at(-1), listed: false }));
regions[NO_CALL].colour = "#e4e7eb";
for (const region of regions.slice(2, 2 + data.coloured)) {
  if (palettes[region.state].length > 1) {
    region.colour = palettes[region.state].shift();
    region.listed = true;
  }
}

const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);

/** What a panel of waiting time or of a metric covers. */
function panelLabel(panel) {
  return data.panels === data.inputs.length ? data.inputs[panel].label : "all inputs";
}
