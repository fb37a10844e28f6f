// The panels beneath the timeline: waiting time and metrics.

const MPI_COLOUR = "#e0523a";
const IDLE_COLOUR = "#b4bcc6";
const METRIC_COLOUR = "#2f6db5";

const meanOf = (values) => sum(values, (value) => value / values.length);

/** The columns of a curve under a pixel, made one value by `combine`; NaN if they have none. */
function valueAt(curve, pixel, width, combine = meanOf) {
  const values = curve.slice(...columnsAt(pixel, width, curve.length)).filter((value) => !Number.isNaN(value));
  return values.length === 0 ? NaN : combine(values);
}

function periodAt(curve, pixel, width) {
  return period(...columnsAt(pixel, width, curve.length).map((column) => column / curve.length));
}

function addWaitingTrack(panel) {
  const [mpi, idle] = [unpackCurve(panel.mpi), unpackCurve(panel.idle)];
  addTrack(byId("waiting"), {
    height: data.waiting.length > 2 ? 44 : 56,
    caption: [panelLabel(panel.input), `${percent(panel.mpiShare)} in MPI, ${percent(panel.idleShare)} idle`],
    scale: () => ["100%", "0%"],
    draw: (pen) => {
      box(pen, "#f8f9fb", 0, 0, pen.width, pen.height);
      drawGrid(pen);
      for (let x = 0; x < pen.width; x++) {
        const [lower, upper] = [mpi, idle].map((curve) => valueAt(curve, x, pen.width) * pen.height);
        box(pen, MPI_COLOUR, x, pen.height - lower, 1, lower);
        box(pen, IDLE_COLOUR, x, pen.height - lower - upper, 1, upper);
      }
    },
    describe: (pixel, width) => !Number.isNaN(valueAt(mpi, pixel, width)) && [
      panelLabel(panel.input),
      periodAt(mpi, pixel, width),
      [swatch(MPI_COLOUR), `${percent(valueAt(mpi, pixel, width))} in MPI`],
      [swatch(IDLE_COLOUR), `${percent(valueAt(idle, pixel, width))} idle`],
    ],
  });
}

function setUpWaiting() {
  byId("waiting-note").parentNode.hidden = data.waiting.length === 0;
  byId("waiting-note").textContent = "Share of the locations' time";
  byId("waiting-legend").append(
    element("li", {}, swatch(MPI_COLOUR), "in MPI"),
    element("li", {}, swatch(IDLE_COLOUR), "idle: in no call, or waiting for threads"));
  data.waiting.forEach(addWaitingTrack);
}

function drawMetric(pen, { low, high, mean, least, most }) {
  // Halved, so that the widest range stays finite.
  const share = (value) => (high > low ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.5);
  const yOf = (value) => 3 + (1 - share(value)) * (pen.height - 6);
  box(pen, "#f8f9fb", 0, 0, pen.width, pen.height);
  drawGrid(pen);
  let before = NaN;
  for (let x = 0; x < pen.width; x++) {
    const value = valueAt(mean, x, pen.width);
    const y = Number.isNaN(value) ? NaN : yOf(value);
    if (!Number.isNaN(y)) {
      const top = yOf(valueAt(most, x, pen.width, (values) => Math.max(...values)));
      const bottom = yOf(valueAt(least, x, pen.width, (values) => Math.min(...values)));
      const from = Number.isNaN(before) ? y : before;
      box(pen, "#c5d9f0", x, top, 1, bottom - top);
      box(pen, METRIC_COLOUR, x, Math.min(from, y) - 0.75, 1, Math.abs(y - from) + 1.5);
    }
    before = y;
  }
}

function unpackLine(line, unit) {
  const [mean, least, most] = ["mean", "least", "most"].map((key) => unpackCurve(line[key], line.low, line.high));
  return { ...line, mean, least, most, text: (value) => scaled(value, unit) };
}

/** Whether a counter's values fit its mode: a running total seldom falls, and increments do not rise for ever. */
function behavesAsDeclared(metric, values) {
  const steps = values.slice(1).map((value, at) => value - values[at]);
  const [rises, falls] = [1, -1].map((sign) => steps.filter((step) => step * sign > 0).length);
  return metric.increments ? falls > 0 || rises < 50 : falls <= rises / 4;
}

function addMetricTrack(metric) {
  if (!metric.recorded) {
    const caption = [metric.name, "no finite values"];
    addTrack(byId("metrics"), { height: 32, caption, draw: drawGrid, describe: () => null });
    return;
  }
  const unit = ["#", "1"].includes(metric.unit) ? "" : metric.unit.replace(/^bytes?$/i, "B");
  const recorded = unpackLine(metric.recorded, unit);
  const rate = metric.rate && unpackLine(metric.rate, `${unit}/s`);
  let line = rate && behavesAsDeclared(metric, recorded.mean) ? rate : recorded;
  const source = [
    data.inputs.length > 1 && panelLabel(metric.input),
    recorded.recorders > 1 && `mean of ${grouped(recorded.recorders)}`,
  ].filter(Boolean).join(", ");
  const toggle = element("button", { className: "link", hidden: !rate, title: "Switch between rate and recorded value" });
  toggle.onclick = () => {
    line = line === rate ? recorded : rate;
    repaint();
  };
  addTrack(byId("metrics"), {
    height: 52,
    caption: [metric.name, [toggle, " ", source]],
    scale: () => [line.text(line.high), line.text(line.low)],
    draw: (pen) => {
      toggle.textContent = line === rate ? "rate" : "as recorded";
      drawMetric(pen, line);
    },
    describe: (pixel, width) => {
      const [value, low, high] = [line.mean, line.least, line.most].map((curve) => valueAt(curve, pixel, width));
      return !Number.isNaN(value) && [
        `${metric.name}: ${line.text(value)}`,
        source,
        periodAt(line.mean, pixel, width),
        high > low && `recorders range from ${line.text(low)} to ${line.text(high)}`,
      ];
    },
  });
}

function setUpMetrics() {
  const { curves, leftOut } = data.metrics;
  const atFirst = curves.length > 8 ? 6 : 8;
  byId("metrics-heading").hidden = curves.length === 0;
  byId("metrics-note").textContent = counted(curves.length, "series", "series")
    + (leftOut > 0 ? `; ${grouped(leftOut)} more left out` : "")
    + (curves.some(({ recorded }) => recorded?.recorders > 1) ? ". A band spans the lowest and the highest recorder" : "");
  curves.slice(0, atFirst).forEach(addMetricTrack);
  if (curves.length > atFirst) {
    const more = element("button", {}, `Show the other ${curves.length - atFirst}`);
    more.onclick = () => {
      more.remove();
      curves.slice(atFirst).forEach(addMetricTrack);
      repaint();
    };
    byId("metrics").append(more);
  }
}
