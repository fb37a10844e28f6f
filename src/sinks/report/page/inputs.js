// The heading, and the inputs on the common time axis.

function setUpHeader() {
  document.title = `${data.title} – froom-mpi report`;
  byId("title").textContent = data.title;
  byId("creator").textContent = `Written by ${data.creator}`;
  const total = (member) => sum(data.inputs, (input) => input[member]);
  const count = (noun) => [grouped(total(`${noun}s`)), total(`${noun}s`) === 1 ? noun : `${noun}s`];
  const figures = [count("input"), count("location"), count("event")];
  if (total("events") > 1) figures.push([duration(data.duration), "first to last event"]);
  byId("summary").append(...figures.map(([value, name]) => element("li", {}, element("b", {}, value), name)));
}

function inputContents(input) {
  const hosts = input.hosts > 0 ? ` on ${counted(input.hosts, "host")}` : "";
  return `${counted(input.locations, "location")}${hosts}, ${counted(input.events, "event")}`;
}

function drawInputs(pen) {
  const step = pen.height / data.inputs.length;
  const thickness = step >= 4 ? step * 0.82 : Math.max(step, 1);
  drawGrid(pen);
  data.inputs.forEach((input, index) => {
    const middle = (index + 0.5) * step;
    if (!input.span) {
      if (step >= 14) write(pen, "no events", 6, middle);
      return;
    }
    const [left, right] = input.span.map((time) => xOf(time / data.duration, pen.width));
    if (right < 0 || left > pen.width + 1) return;
    const [from, to] = [clamp(left, 0, pen.width - 2), Math.min(right, pen.width)];
    box(pen, "#44566c", from, middle - thickness / 2, Math.max(to - from, 2), thickness);
    if (step < 14) return;
    const text = `${duration(input.span[1] - input.span[0])}  ·  ${inputContents(input)}`;
    if (pen.measureText(text).width + 16 < to - from) write(pen, text, from + 8, middle, { colour: "#fff" });
    else if (pen.width - to > from) write(pen, text, to + 8, middle);
    else write(pen, text, from - 8, middle, { align: "right" });
  });
}

/** Labels as many of `count` equal rows as there is room for. `label(index)` gives the text. */
function labelRows(pen, count, label, { colour = SOFT, left = 0 } = {}) {
  const step = pen.height / count;
  const stride = step >= 13 ? 1 : 2 ** Math.ceil(Math.log2(18 / step));
  for (let index = 0; index < count; index += stride) {
    const y = (index + 0.5) * step;
    if (stride > 1) box(pen, "#b9c1cb", pen.width - 6, Math.floor(y), 5, 1);
    write(pen, label(index), pen.width - 12, clamp(y, 6, pen.height - 6),
      { align: "right", colour, room: pen.width - 12 - left });
  }
}

function setUpInputs() {
  const count = data.inputs.length;
  const start = data.start ? `, at ${data.start.replace("T", " ").replace(/(\.\d{3})\d*Z|Z/, "$1 UTC")}` : "";
  byId("axis-note").textContent = `Time counts from the first event${start}`;
  addTrack(byId("inputs"), {
    height: Math.min(count * 24, 280),
    caption: (pen) => {
      pen.font = pen.font.replace("11px", "12px");
      labelRows(pen, count, (index) => data.inputs[index].label, { colour: INK });
    },
    draw: drawInputs,
    describe: (pixel, width, y) => {
      const input = data.inputs[Math.floor(y * count)];
      const [from, to] = input.span ?? [];
      const when = input.span && `${period(from / data.duration, to / data.duration)} (${duration(to - from)})`;
      return [input.label, input.inputs > 1 && counted(input.inputs, "input"), when, inputContents(input)];
    },
  });
}
