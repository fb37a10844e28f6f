// The phases at the chosen level of aggregation, each as a stack of what its time went to.

/** Each phase has its ends on the axis, and its `parts` with their `region` and `share`, work first. */
function phasesOf(level) {
  const { slices, parts } = data.phases;
  const place = ({ region }) => (region === NO_CALL ? 9 : 2 * regions[region].state + (region === OTHERS ? 1 : 0));
  const stacked = [...parts].sort((a, b) => place(a) - place(b));
  return level.ends.map((end, index) => {
    const first = level.ends[index - 1] ?? 0;
    const times = stacked.map(({ region, amounts }) => ({ region, time: sum(amounts.slice(first, end), (n) => n) }));
    const whole = sum(times, (part) => part.time);
    const shares = times.filter((part) => part.time > 0).map(({ region, time }) => ({ region, share: time / whole }));
    return { from: first / slices, to: end / slices, parts: shares };
  });
}

function drawPhases(pen, phases) {
  const top = 16;
  phases.forEach((phase, index) => {
    const left = Math.round(Math.max(xOf(phase.from, pen.width), 0));
    const right = Math.round(Math.min(xOf(phase.to, pen.width), pen.width));
    if (right <= left) return;
    const width = right - left - (right < pen.width ? 2 : 0);
    let y = pen.height;
    for (const { region, share } of phase.parts) {
      y -= share * (pen.height - top);
      box(pen, regions[region].colour, left, y, width, share * (pen.height - top));
    }
    const labels = [`${index + 1}  ·  ${duration((phase.to - phase.from) * data.duration)}`, `${index + 1}`];
    const label = labels.find((text) => pen.measureText(text).width < width - 2);
    if (label) write(pen, label, left + width / 2, 7, { align: "center" });
  });
}

function describePhase(phases, time) {
  const index = phases.findIndex((phase) => time < phase.to);
  const { from, to, parts } = phases[index];
  const largest = [...parts].sort((a, b) => b.share - a.share).slice(0, 8);
  return [
    `Phase ${index + 1}: ${period(from, to)}`,
    parts.length === 0 && "No input with calls runs",
    ...largest.map(({ region, share }) => [swatch(regions[region].colour), `${percent(share)} ${regions[region].name}`]),
  ];
}

function setUpPhases() {
  const slider = byId("trade-off");
  if (rows.length === 0) {
    slider.closest(".heading").hidden = true;
    return;
  }
  const { slices, levels, suggested } = data.phases;
  let phases = [];
  const choose = () => {
    const level = levels[slider.value];
    phases = phasesOf(level);
    const kept = levels.length > 1 ? `, with ${percent(level.loss)} of the information lost (p = ${level.p})` : "";
    byId("phases-note").textContent = `${counted(phases.length, "phase")} from ${slices} slices${kept}`;
  };
  Object.assign(slider, { max: levels.length - 1, value: suggested, disabled: levels.length === 1 });
  slider.oninput = () => {
    choose();
    repaint();
  };
  choose();
  addTrack(byId("phases"), {
    height: 88,
    caption: ["Share of time", "in each region"],
    draw: (pen) => drawPhases(pen, phases),
    describe: (pixel, width) => describePhase(phases, timeAt(pixel / width)),
  });
}
