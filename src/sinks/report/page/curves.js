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
    scale: ["100%", "0%"],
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

function drawMetric(pen, { low, high }, { mean, least, most }) {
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

function addMetricTrack(metric) {
  const [mean, least, most] = ["mean", "least", "most"].map((key) => unpackCurve(metric[key], metric.low, metric.high));
  const unit = (["#", "1"].includes(metric.unit) ? "" : metric.unit) + (metric.isRate ? "/s" : "");
  const text = (value) => scaled(value, unit);
  const source = [
    data.inputs.length > 1 && panelLabel(metric.input),
    metric.recorders > 1 && `mean of ${grouped(metric.recorders)}`,
    metric.isRate && "rate",
  ].filter(Boolean).join(", ");
  addTrack(byId("metrics"), {
    height: 52,
    caption: [metric.name, source],
    scale: metric.recorders === 0 ? ["too few values"] : [text(metric.high), text(metric.low)],
    draw: (pen) => drawMetric(pen, metric, { mean, least, most }),
    describe: (pixel, width) => {
      const [value, low, high] = [mean, least, most].map((curve) => valueAt(curve, pixel, width));
      return !Number.isNaN(value) && [
        `${metric.name}: ${text(value)}`,
        source,
        periodAt(mean, pixel, width),
        high > low && `recorders range from ${text(low)} to ${text(high)}`,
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
    + (curves.some((metric) => metric.recorders > 1) ? ". A band spans the lowest and the highest recorder" : "");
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
