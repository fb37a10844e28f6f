// Numbers and names as text.

const grouped = (number) => number.toLocaleString("en-US");
const counted = (number, noun, plural = `${noun}s`) => `${grouped(number)} ${number === 1 ? noun : plural}`;
const rounded = (number) => grouped(Number(number.toPrecision(3)));

function percent(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  if (share < 1 && share >= 0.9995) return ">99.9%";
  return `${(100 * share).toFixed((share > 0 && share < 0.0995) || (share >= 0.995 && share < 1) ? 1 : 0)}%`;
}

/** The parts of a whole, rounded so that they add up to 100%: those that lose the most by rounding down go up. */
function percents(amounts, digits = 0) {
  const steps = 100 * 10 ** digits;
  const whole = sum(amounts) || 1;
  const exact = amounts.map((amount) => (amount / whole) * steps);
  const shown = exact.map(Math.floor);
  const order = [...exact.keys()].filter((at) => exact[at] > 0).sort((a, b) => (exact[b] % 1) - (exact[a] % 1));
  for (const at of order.slice(0, steps - sum(shown))) shown[at]++;
  const text = (count) => `${(count / 10 ** digits).toFixed(digits)}%`;
  return shown.map((count, at) => {
    if (count === 0 && exact[at] > 0) return `<${text(1)}`;
    return count === steps && order.length > 1 ? `>${text(steps - 1)}` : text(count);
  });
}

/** The size in seconds and the name of the unit that suits a duration. */
function timeUnit(seconds) {
  const units = [[1, "s"], [1e-3, "ms"], [1e-6, "µs"]];
  if (seconds >= 172800) return [86400, "days"];
  if (seconds >= 36000) return [3600, "h"];
  return units.find(([size]) => seconds >= size * 0.9995) ?? [1e-9, "ns"];
}

function duration(seconds) {
  const [size, name] = timeUnit(Math.abs(seconds));
  return seconds === 0 ? "0 s" : `${rounded(seconds / size)} ${name}`;
}

/** A time, with enough digits to tell it from one `step` seconds later. */
function moment(seconds, step, unit) {
  const digits = clamp(Math.ceil(-Math.log10(step / unit[0]) - 1e-9), 0, 12);
  return `${(seconds / unit[0]).toFixed(digits)} ${unit[1]}`;
}

/** A part of the axis. After a fold, time counts from the fold's end, as on the ruler. */
function period(from, to) {
  const piece = pieceAt((from + to) / 2);
  const [start, end] = [secondsAt(from), secondsAt(to)];
  const slack = Math.min(to - from, piece.to - piece.from) / 2;
  if (piece.from === 0 || from < piece.from - slack || to > piece.to + slack) {
    const unit = timeUnit(piece.from === 0 && to <= piece.to ? piece.seconds : end);
    return [start, end].map((time) => moment(time, (end - start) / 10, unit)).join(" to ");
  }
  const own = [start, end].map((time) => clamp(time - piece.start, 0, piece.seconds));
  const texts = own.map((time) => `+${moment(time, (own[1] - own[0]) / 10, timeUnit(piece.seconds))}`);
  return `${texts.join(" to ")}, from ${duration(piece.start)}`;
}

const dateText = (date) => date.replace("T", " ").replace(/(\.\d{3})\d*Z|Z/, "$1 UTC");

/** "1.25 M", with more digits if it is one of values that lie within a narrow `range`. */
function scaled(number, unit = "", range = 0) {
  const size = Math.abs(number);
  const least = size < 1e4 ? 4 : 3;
  const digits = range > 0 && size > 0 ? clamp(Math.ceil(Math.log10(size / range)) + 2, least, 15) : least;
  if (size !== 0 && (size < 1e-3 || size >= 1e21)) return `${number.toExponential(digits - 1)} ${unit}`.trim();
  const power = size < 1e4 ? 0 : Math.floor(Math.log10(size) / 3);
  const prefix = ["", "k", "M", "G", "T", "P", "E"][power];
  const text = String(Number((number / 1000 ** power).toPrecision(digits)));
  // A unit such as MiB has a prefix already, so only the plain ones take another.
  return (/^(B|W|J|Hz|)(\/s)?$/.test(unit) ? `${text} ${prefix}${unit}` : `${text}${prefix} ${unit}`).trim();
}

/** A value of a curve from `low` to `high`, without the digits that packing it has made up. */
function curveText(value, { unit, low, high }) {
  const step = 10 ** Math.ceil(Math.log10(high / 4094 - low / 4094));
  const near = [low, high].find((end) => Math.abs(value - end) <= (high - low) / 8188);
  return scaled(near ?? (step > 0 ? Math.round(value / step) * step : value), unit, high - low);
}

/** Where a name first differs from each of the others, in ascending order. */
function forksOf(letters, others) {
  const forks = others.map((other) => letters.findIndex((letter, at) => letter !== other[at]));
  return [...new Set(forks)].filter((at) => at >= 0).sort((a, b) => a - b);
}

/** `length` of the letters: first the words at which the name differs from others, then its two ends. */
function abridged(letters, forks, length) {
  const isWord = (at) => /[\p{L}\p{N}]/u.test(letters[at] ?? "");
  const urgency = letters.map((_, at) => Math.min(at, 1.5 * (letters.length - at)) + 4);
  forks.slice(-4).forEach((fork, order, kept) => {
    let [first, end] = [fork, fork + 1];
    while (isWord(first - 1) && fork - first < 12) first--;
    while (isWord(end) && end - fork < 12) end++;
    const rank = (kept.length - order) / 100;
    for (let at = Math.max(first - 1, 0); at < end; at++) {
      urgency[at] = Math.min(urgency[at], rank + (at < fork ? 0.6 * (fork - at) : 0.3 * (at - fork)));
    }
  });
  const chosen = new Set([...letters.keys()].sort((a, b) => urgency[a] - urgency[b]).slice(0, length));
  return letters.map((letter, at) => (chosen.has(at) ? letter : "\0")).join("")
    .replace(/\0+/g, (gap, at, text) => (gap.length === 1 && text.length === letters.length ? letters[at] : "…"));
}

/** The names, each made short enough for `fits(text)` without losing what tells it from the others. */
function shortened(names, fits) {
  const spelled = names.map((name) => [...name]);
  return names.map((name, at) => {
    if (fits(name)) return name;
    const forks = forksOf(spelled[at], spelled);
    let [low, high] = [1, spelled[at].length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (fits(abridged(spelled[at], forks, middle))) low = middle;
      else high = middle - 1;
    }
    return abridged(spelled[at], forks, low);
  });
}

const shortenedTo = (length, names) => shortened(names, (text) => text.length <= length);
