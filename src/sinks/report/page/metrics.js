// A panel for each metric: a line for each recorder or, if they are many, their mean and range.

function unpackReading(reading) {
  const curve = (packed) => unpackCurve(packed, reading.low, reading.high);
  const colours = data.metrics.colours;
  const lines = reading.lines.map(([name, packed], at) => ({ name, values: curve(packed), colour: colours[at] }));
  const band = (values, who) => ({ values: curve(values), who: unpack(who, 1) });
  return {
    ...reading,
    lines: reading.mean ? [{ name: "mean", values: curve(reading.mean), colour: colours[0] }] : lines,
    band: reading.mean && [band(reading.least, reading.lowest), band(reading.most, reading.highest)],
    text: (value) => curveText(value, reading),
  };
}

const endsAt = (values, column) => !Number.isNaN(values[column]) && Number.isNaN(values[column + 1] ?? NaN);

/** A line's last value before a gap is not averaged away. */
function lineAt(values, pixel, width) {
  const [first, end] = columnsAt(pixel, width, values.length);
  for (let column = end - 1; column >= first; column--) {
    if (endsAt(values, column)) return values[column];
  }
  return meanAt(values, pixel, width);
}

function drawMetric(pen, { low, high, lines, band }) {
  // Halved, so that the widest range stays finite.
  const share = (value) => (high > low ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.5);
  const heightOf = (value) => 4 + (1 - share(value)) * (pen.height - 8);
  box(pen, PAPER, 0, 0, pen.width, pen.height);
  drawGrid(pen);
  for (let x = 0; x < pen.width && band; x++) {
    const [least, most] = band.map(({ values }) => valuesAt(values, x, pen.width));
    const top = heightOf(Math.max(...most));
    if (most.length > 0) box(pen, "#c5d9f0", x, top - 0.5, 1, heightOf(Math.min(...least)) - top + 1);
  }
  for (const { values, colour } of lines) {
    let before = NaN;
    for (let x = 0; x < pen.width; x++) {
      const value = lineAt(values, x, pen.width);
      const y = Number.isNaN(value) ? NaN : heightOf(value);
      const from = Number.isNaN(before) ? y : before;
      if (!Number.isNaN(y)) box(pen, colour, x, Math.min(from, y) - 0.75, 1, Math.abs(y - from) + 1.5);
      before = y;
    }
    values.forEach((value, column) => {
      const x = xOf((column + 0.5) / values.length, pen.width);
      if (!endsAt(values, column) || x < 0 || x > pen.width) return;
      pen.beginPath();
      pen.arc(clamp(x, 2, pen.width - 2), heightOf(value), 2.5, 0, 2 * Math.PI);
      pen.fill();
    });
  }
}

/** The lowest or, with the `sign` 1, the highest recorder under a pixel. */
function describeExtreme(reading, sign, pixel, width) {
  const { values, who } = reading.band[sign > 0 ? 1 : 0];
  const value = sign * Math.max(...valuesAt(values, pixel, width).map((one) => sign * one));
  const name = reading.names[who[values.indexOf(value, columnsAt(pixel, width, values.length)[0])]];
  return `${sign > 0 ? "highest" : "lowest"} ${reading.text(value)}${name ? `: ${name}` : ""}`;
}

function describeMetric(metric, reading, pixel, width) {
  // A lone sample is one pixel wide, which no hand could point at.
  const near = [0, 1, -1, 2, -2, 3, -3].map((step) => clamp(pixel + step, 0, width - 1));
  const here = near.find((x) => reading.lines.some(({ values }) => !Number.isNaN(lineAt(values, x, width))));
  if (here === undefined) return [`${metric.name}: no value`, periodAt(reading.lines[0].values, pixel, width)];
  const found = reading.lines.map((line) => ({ ...line, value: lineAt(line.values, here, width) }))
    .filter(({ value }) => !Number.isNaN(value)).sort((a, b) => b.value - a.value);
  const when = periodAt(found[0].values, here, width);
  if (reading.lines.length > 1) {
    return [metric.name, when,
      ...found.map(({ name, colour, value }) => [swatch(colour), `${name}: ${reading.text(value)}`])];
  }
  const extremes = reading.band ? [1, -1].map((sign) => describeExtreme(reading, sign, here, width)) : [];
  return [`${metric.name}: ${reading.text(found[0].value)}`,
    reading.band ? `mean of ${grouped(metric.recorders)}` : found[0].name, when, ...extremes];
}

/** Names the lines with their means, or else the recorder that stands apart from the mean for the longest time. */
function metricKey(reading) {
  if (reading.band) {
    const [lows, highs] = reading.band.map((edge) => edge.values);
    const means = reading.lines[0].values;
    const distance = (edge) => sum(edge.map((value, column) => Math.abs(value - means[column]) || 0));
    const side = distance(lows) > distance(highs) ? 0 : 1;
    const leaders = reading.band[side].who.filter((_, column) => highs[column] > lows[column]);
    const columns = highs.filter((value) => !Number.isNaN(value)).length;
    const shares = reading.names.map((_, at) => leaders.filter((one) => one === at).length / columns);
    const most = Math.max(...shares);
    const text = `${reading.names[shares.indexOf(most)]} is the ${["lowest", "highest"][side]}`;
    return most >= 0.5 ? [element("li", {}, `${text} ${percent(most)} of the time`)] : [];
  }
  const names = shortenedTo(40, reading.lines.map((line) => line.name));
  return reading.lines.length < 2 ? [] : reading.lines.map(({ name, colour, values }, at) => {
    const drawn = values.filter((value) => !Number.isNaN(value));
    const mean = drawn.length > 0
      ? `: mean ${reading.text(sum(drawn, (value) => value / drawn.length))}` : ": no value";
    return nameTag("li", {}, colour, names[at] + mean, name + mean);
  });
}

/** Returns the element that holds the track and its key. */
function addMetricTrack(metric, name) {
  const holder = openPanel("metrics").appendChild(element("div", { className: "metric" }));
  const readings = metric.readings.map(unpackReading);
  const key = element("ul", { className: "legend" });
  const toggle = element("button",
    { className: "link", hidden: readings.length < 2, title: "Switch between rate and recorded value" });
  const follow = () => {
    toggle.textContent = readings[0].isRate ? "rate" : "as recorded";
    key.replaceChildren(...metricKey(readings[0]));
  };
  toggle.onclick = () => {
    readings.reverse();
    follow();
    repaint();
  };
  const isNamesake = (other) => other !== metric && other.name === metric.name && other.label === metric.label;
  const source = [
    data.inputs.length > 1 && metric.label,
    readings[0].band ? `mean of ${grouped(metric.recorders)}`
      : metric.recorders === 1 && data.metrics.curves.some(isNamesake) && readings[0].lines[0].name,
  ];
  const ends = () => [...new Set([readings[0].high, readings[0].low])].map(readings[0].text);
  addTrack(holder, {
    height: 56,
    caption: [nameTag("span", {}, null, name, metric.name), [toggle, " ", source.filter(Boolean).join(", ")]],
    scale: ends,
    summary: () => `${metric.name}, ${ends().reverse().join(" to ")}`,
    draw: (pen) => drawMetric(pen, readings[0]),
    describe: (pixel, width) => describeMetric(metric, readings[0], pixel, width),
  });
  holder.append(key);
  follow();
  return holder;
}

function setUpMetrics() {
  const { curves, leftOut } = data.metrics;
  const drawn = curves.filter((metric) => metric.readings.length > 0);
  if (drawn.length === 0) return;
  byId("metrics-note").textContent = counted(drawn.length, "series", "series")
    + (curves.length > drawn.length ? `; ${grouped(curves.length - drawn.length)} without a finite value` : "")
    + (leftOut > 0 ? `; ${grouped(leftOut)} more left out` : "")
    + (drawn.some(({ readings }) => readings[0].mean) ? ". A band spans the lowest and the highest recorder" : "");
  const names = shortenedTo(56, drawn.map((metric) => metric.name));
  const holders = drawn.map((metric, at) => addMetricTrack(metric, names[at]));
  byId("metrics").append(firstFew(holders, drawn.length > 8 ? 6 : 8, repaint));
}
