// The phases at the chosen level of aggregation, each as a stack of what its time went to.

/** The stretches of the axis in which any row has cells, in order. */
function stretchesWithRows() {
  const found = [];
  const spans = rows.map((row) => [row.first / row.columns, (row.first + row.regions.length) / row.columns]);
  for (const [from, to] of spans.sort((a, b) => a[0] - b[0])) {
    if (found.length > 0 && from <= found.at(-1)[1]) found.at(-1)[1] = Math.max(found.at(-1)[1], to);
    else found.push([from, to]);
  }
  return found;
}

/** Each phase has its `spans` on the axis, which leave out the gaps, and its `parts` with a `region` and a `share`. */
function phasesOf(level, stretches) {
  const { slices, parts } = data.phases;
  const place = ({ region }) => 2 * regions[region].activity + (regions[region].listed ? 0 : 1);
  const stacked = [...parts].sort((a, b) => place(a) - place(b));
  return level.ends.map((end, index) => {
    const first = level.ends[index - 1] ?? 0;
    const times = stacked.map(({ region, amounts }) => ({ region, time: sum(amounts.slice(first, end)) }));
    const whole = sum(times, (part) => part.time);
    const spans = stretches.map(([from, to]) => [Math.max(from, first / slices), Math.min(to, end / slices)]);
    return {
      spans: spans.filter(([from, to]) => from < to),
      parts: times.filter((part) => part.time > 0).map(({ region, time }) => ({ region, share: time / whole })),
    };
  }).filter((phase) => phase.parts.length > 0 && phase.spans.length > 0);
}

const phaseSeconds = (phase) => sum(phase.spans, (span) => secondsBetween(...span));

function drawPhases(pen, phases) {
  const top = 16;
  phases.forEach((phase, index) => {
    const spans = phase.spans.map((span) => span.map((place) => clamp(xOf(place, pen.width), 0, pen.width)));
    for (const [left, right] of spans) {
      const width = right - left - (right < pen.width ? Math.min(2, (right - left) / 4) : 0);
      let y = pen.height;
      for (const { region, share } of phase.parts) {
        y -= share * (pen.height - top);
        box(pen, regions[region].colour, left, y, width, share * (pen.height - top));
      }
    }
    const [left, right] = [spans[0][0], spans.at(-1)[1]];
    const labels = [`${index + 1}  ·  ${duration(phaseSeconds(phase))}`, `${index + 1}`];
    const label = labels.find((text) => pen.measureText(text).width < right - left - 4);
    if (label) write(pen, label, (left + right) / 2, 7, { align: "center" });
  });
}

function describePhase(phases, place) {
  const index = phases.findIndex(({ spans }) => spans.some(([from, to]) => from <= place && place <= to));
  if (index < 0) return ["No run with calls is under way"];
  const { spans, parts } = phases[index];
  const largest = [...parts].sort((a, b) => b.share - a.share);
  const texts = percents(largest.map((part) => part.share));
  const names = shortenedTo(64, largest.map((part) => regions[part.region].name));
  return [
    `Phase ${index + 1}: ${period(spans[0][0], spans.at(-1)[1])}`,
    ...largest.slice(0, 8).map(({ region }, at) => [swatch(regions[region].colour), `${texts[at]} ${names[at]}`]),
  ];
}

function setUpPhases() {
  if (!data.phases) return;
  const { slices, levels, suggested } = data.phases;
  const slider =
    Object.assign(byId("trade-off"), { max: levels.length - 1, value: suggested, disabled: levels.length === 1 });
  const stretches = stretchesWithRows();
  let phases = [];
  onChoice(slider, () => {
    const level = levels[slider.value];
    phases = phasesOf(level, stretches);
    const kept = levels.length > 1 ? `, with ${percent(level.loss)} of the information lost (p = ${level.p})` : "";
    byId("phases-note").textContent = `${counted(phases.length, "phase")} from ${slices} slices${kept}`;
  });
  const onShow = () =>
    phases.map(({ spans }) => spans.find(([from, to]) => to > view.from && from < view.to)).filter(Boolean);
  addTrack(openPanel("phases"), {
    height: 88,
    caption: ["Share of time", "in each region"],
    summary: () => `${counted(phases.length, "phase")}. Arrow keys read them`,
    draw: (pen) => drawPhases(pen, phases),
    describe: (pixel, width) => describePhase(phases, placeAt((pixel + 0.5) / width)),
    across: () => {
      const places = onShow().map(([from, to]) => xOf((Math.max(from, view.from) + Math.min(to, view.to)) / 2, 1));
      return places.length > 0 ? places : [0.5];
    },
  });
}
