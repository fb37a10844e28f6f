// Numbers as text.

const grouped = (number) => number.toLocaleString("en-US");
const counted = (number, noun, plural = `${noun}s`) => `${grouped(number)} ${number === 1 ? noun : plural}`;
const rounded = (number) => grouped(Number(number.toPrecision(3)));

function percent(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  return `${(100 * share).toFixed(share > 0 && share < 0.0995 ? 1 : 0)}%`;
}

/** The size in seconds and the name of the unit that suits a duration. */
function timeUnit(seconds) {
  const units = [[1, "s"], [1e-3, "ms"], [1e-6, "µs"]];
  if (seconds >= 36000) return [3600, "h"];
  return units.find(([size]) => seconds >= size * 0.9995) ?? [1e-9, "ns"];
}

function duration(seconds) {
  const [size, name] = timeUnit(seconds);
  return seconds === 0 ? "0 s" : `${rounded(seconds / size)} ${name}`;
}

/** A time on the axis, with enough digits to tell it from one `step` seconds later. */
function moment(seconds, step, unit = timeUnit(data.duration)) {
  const digits = Math.max(0, Math.ceil(-Math.log10(step / unit[0]) - 1e-9));
  return `${(seconds / unit[0]).toFixed(digits)} ${unit[1]}`;
}

/** A part of the axis, whose ends run from 0 to 1. */
function period(from, to) {
  const length = (to - from) * data.duration;
  const step = Math.max(length / 10, data.duration / 1e6);
  return `${moment(from * data.duration, step)} to ${moment(to * data.duration, step)}`;
}

/** "1.25 M" */
function scaled(number, unit = "") {
  const size = Math.abs(number);
  if (size !== 0 && (size < 1e-3 || size >= 1e21)) return `${number.toExponential(2)} ${unit}`.trim();
  const power = size < 1e4 ? 0 : Math.floor(Math.log10(size) / 3);
  const prefix = ["", "k", "M", "G", "T", "P", "E"][power];
  const digits = String(Number((number / 1000 ** power).toPrecision(size < 1e4 ? 4 : 3)));
  // A unit such as MiB has a prefix already, so only the plain ones take another.
  return (/^(B|W|J|Hz|)(\/s)?$/.test(unit) ? `${digits} ${prefix}${unit}` : `${digits}${prefix} ${unit}`).trim();
}
