// The heading, and the runs on the common time axis.

function setUpHeader() {
  document.title = `${data.title} – froom-mpi report`;
  byId("title").textContent = data.title;
  byId("creator").textContent = `Written by ${data.creator}`;
  byId("caveats").append(...data.caveats.map((caveat) => element("li", {}, caveat)));
  const total = (member) => sum(data.inputs, (input) => input[member]);
  const count = (noun) => [grouped(total(`${noun}s`)), total(`${noun}s`) === 1 ? noun : `${noun}s`];
  const figures = [count("run"), count("location"), count("event")];
  if (total("events") > 1) figures.push([duration(secondsAt(1)), "first to last event"]);
  if (pieces.length > 1) figures.push([duration(secondsBetween(0, 1)), "without the gaps"]);
  byId("summary").append(...figures.map(([value, name]) => element("li", {}, element("b", {}, value), name)));
}

function inputContents(input) {
  const hosts = input.hosts > 0 ? ` on ${counted(input.hosts, "host")}` : "";
  return `${counted(input.locations, "location")}${hosts}, ${counted(input.events, "event")}`;
}

function drawInputs(pen) {
  const step = pen.height / data.inputs.length;
  const thickness = step >= 4 ? step * 0.82 : Math.max(step, 1);
  const fits = (text, room) => pen.measureText(text).width + 16 < room;
  drawGrid(pen);
  data.inputs.forEach((input, index) => {
    const middle = (index + 0.5) * step;
    if (input.events === 0) {
      if (step >= 14) write(pen, "no events", 6, middle);
      return;
    }
    const [left, right] = [xOf(input.from, pen.width), xOf(input.to, pen.width)];
    if (right < 0 || left > pen.width + 1) return;
    const [from, to] = [clamp(left, 0, pen.width - 2), Math.min(right, pen.width)];
    box(pen, "#44566c", from, middle - thickness / 2, Math.max(to - from, 2), thickness);
    const parts =
      [duration(input.seconds), input.start && `from ${dateText(input.start)}`, inputContents(input)].filter(Boolean);
    const texts = step < 14 ? [] : parts.map((_, less) => parts.slice(0, parts.length - less).join("  ·  "));
    // Beside the bar, a fold might cross the text.
    const beside = pieces.length > 1 ? 0 : Math.max(from, pen.width - to);
    const text = texts.find((one) => fits(one, Math.max(to - from, beside)));
    if (!text) return;
    if (fits(text, to - from)) write(pen, text, from + 8, middle, { colour: "#fff" });
    else if (pen.width - to > from) write(pen, text, to + 8, middle);
    else write(pen, text, from - 8, middle, { align: "right" });
  });
}

function describeInput(input) {
  return [
    input.label,
    input.runs > 1 ? counted(input.runs, "run") : input.inputs > 1 && `one run of ${counted(input.inputs, "input")}`,
    input.start && `starts ${dateText(input.start)}`,
    input.events > 0 && `${period(input.from, input.to)} (${duration(input.seconds)})`,
    inputContents(input),
  ];
}

function showInput(index) {
  const { from, to, events } = data.inputs[index];
  const [first, end] = rowsOfInput(index);
  if (first >= 0) showRows(first, end);
  if (events > 0) show(from, to);
}

function setUpInputs() {
  const count = data.inputs.length;
  const at = (y) => Math.floor(y * count);
  const labels = data.inputs.map((input) => input.label);
  const start = data.inputs.find((input) => input.from === 0)?.start;
  byId("axis-note").textContent = `Time counts from the first event${start ? `, at ${dateText(start)}` : ""}`
    + (pieces.length > 1 ? ". Striped gaps are folded, and short runs between them widened" : "");
  addTrack(byId("inputs"), {
    height: Math.min(count * 24, 280),
    caption: (pen) => labelRows(pen, labels, { colour: INK }),
    names: (y) => describeInput(data.inputs[at(y)]),
    summary: () => `When ${counted(count, "run")} ran`,
    draw: drawInputs,
    describe: (pixel, width, y) => describeInput(data.inputs[at(y)]),
    across: () => [0.001],
    down: () => middles(count),
    choose: (x, y) => showInput(at(y)),
  });
}
