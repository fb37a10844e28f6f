// The iterations of each run's main loop: a bar for each, as high as it is long, and their borders in the timeline.

/** A bar stands for the iterations from `first` to `last`, and has the `seconds` that one takes on average. */
function barsOf({ borders, stride, count }) {
  return borders.slice(1).map((to, at) => {
    const [from, first, last] = [borders[at], at * stride + 1, Math.min((at + 1) * stride, count)];
    return { from, to, first, last, seconds: secondsBetween(from, to) / (last - first + 1) };
  });
}

function addIterationTrack(loop) {
  const bars = barsOf(loop);
  const sorted = bars.map((one) => one.seconds).sort((a, b) => a - b);
  const [median, longest] = [sorted[Math.floor(sorted.length / 2)], sorted.at(-1)];
  const text = `${counted(loop.count, "iteration")}, typically ${duration(median)}`;
  const under = (x) => bars.find(({ from, to }) => from <= placeAt(x) && placeAt(x) < to);
  addTrack(openPanel("iterations"), {
    height: 40,
    caption: [withInput(loop.input, loop.name), text],
    scale: () => [duration(longest), "0"],
    summary: () => text,
    draw: (pen) => {
      box(pen, PAPER, 0, 0, pen.width, pen.height);
      for (const { from, to, seconds } of bars) {
        const [left, right] = [from, to].map((place) => clamp(xOf(place, pen.width), -9, pen.width + 9));
        const height = (pen.height * seconds) / longest;
        box(pen, "#6d819a", left, pen.height - height, right - left - (right - left >= 3 ? 1 : -0.5), height);
      }
    },
    describe: (pixel, width) => {
      const { from, to, first, last, seconds } = under((pixel + 0.5) / width) ?? {};
      return first && [first === last ? `Iteration ${grouped(first)}: ${duration(seconds)}`
        : `Iterations ${grouped(first)}–${grouped(last)}: ${duration(seconds)} each`, period(from, to)];
    },
    across: () => {
      const places = bars.map(({ from, to }) => xOf((from + to) / 2, 1)).filter((x) => x >= 0 && x < 1);
      return places.length > 0 ? places : [0.5];
    },
    choose: (x) => under(x) && goTo(under(x).from, under(x).to, ...rowsOfInput(loop.input)),
  });
}

function setUpIterations() {
  const loops = data.iterations.filter((loop) => loop.count > 1 && rows.some((row) => row.input === loop.input));
  if (loops.length === 0) return;
  loops.forEach(addIterationTrack);
  byId("iterations").append(firstFew([...byId("iterations").querySelectorAll(".track")], 4, repaint));
  addOverlay("mark-iterations", "iterations", false, {
    draw: (pen) => {
      for (const { input, borders } of loops) {
        const [top, bottom] = rowsOfInput(input).map((row) => yOf(row, pen.height));
        let before = -Infinity;
        for (const x of borders.map((place) => Math.round(xOf(place, pen.width)))) {
          if (x - before < 4) continue;
          box(pen, INK, x, top, 1, bottom - top);
          before = x;
        }
      }
    },
  });
}
