// Space and time: parts of the system tree and intervals in which the time is spent alike.

/** From the first to the last cell of a row in which a location is there. */
function lifeOf({ regions: cells, first, columns }) {
  const isThere = (region) => region !== ABSENT;
  return { from: (first + cells.findIndex(isThere)) / columns,
    to: (first + cells.findLastIndex(isThere) + 1) / columns };
}

/** Each has its `node`, its ends on the axis, the `shares` of the activities, and the rows under its node. */
function rectanglesOf(level, nodes, lives) {
  const { slices } = data.rectangles;
  const numbers = unpack(level.areas, 2);
  const found = [];
  for (let at = 0; at < numbers.length; at += 3 + ACTIVITIES.length) {
    const [index, first, end, ...amounts] = numbers.slice(at, at + 3 + ACTIVITIES.length);
    const node = nodes[index];
    const places = data.rectangles.rows.slice(node.first, node.end).map((id) => placesOfRows.get(id));
    const inputs = [...new Set(places.map((place) => rows[place].input))];
    const own = lives.slice(node.first, node.end);
    const from = Math.max(first / slices, Math.min(...own.map((life) => life.from)));
    const to = Math.min(end / slices, Math.max(...own.map((life) => life.to)));
    if (sum(amounts) === 0 || from >= to) continue;
    const name = inputs.length === 1 && node.name !== data.inputs[inputs[0]].label
      ? withInput(inputs[0], node.name) : node.name;
    const locations = sum(places, (place) => rows[place].locations);
    const kinds = [...new Set(places.map((place) => rows[place].kind))].sort();
    const shares = amounts.map((amount) => amount / sum(amounts));
    found.push({ node, name, from, to, places, inputs, locations, shares, peers: `${inputs} ${kinds}` });
  }
  return found;
}

/** The rectangles that differ the most from many more rows of their run and kind at the same time. */
function oddOnesOut(rectangles) {
  const compared = rectangles.filter(({ inputs }) => inputs.length === 1).map((one) => {
    const weight = (other) => (other === one || other.peers !== one.peers ? 0
      : other.locations * Math.max(Math.min(one.to, other.to) - Math.max(one.from, other.from), 0));
    const others = sum(rectangles, weight);
    const usual = sum(rectangles, (other) => weight(other) * other.shares[WORK]) / others;
    const isSmall = others >= 3 * one.locations * (one.to - one.from);
    return { ...one, usual, gap: isSmall ? Math.abs(one.shares[WORK] - usual) : 0 };
  });
  const importance = ({ gap, from, to }) => gap * gap * (to - from);
  return compared.filter(({ gap }) => gap >= 0.15).sort((a, b) => importance(b) - importance(a)).slice(0, 3);
}

/** At least three pixels high, so that one row of a thousand is seen. */
function rectangleBounds({ node, from, to }, width, height) {
  const step = height / data.rectangles.rows.length;
  const [left, right] = [from, to].map((place) => clamp(xOf(place, width), -2, width + 2));
  const spare = Math.max(3 - (node.end - node.first) * step, 0) / 2;
  return [left, node.first * step - spare, right - left, (node.end - node.first) * step + 2 * spare];
}

function drawRectangles(pen, rectangles, odd, lives) {
  const bySize = [...rectangles].sort((a, b) => b.places.length - a.places.length);
  for (const rectangle of bySize) {
    const bounds = rectangleBounds(rectangle, pen.width, pen.height);
    box(pen, `rgb(${ramp(WAITING_SCALE, 1 - rectangle.shares[WORK])})`, ...bounds);
    Object.assign(pen, { strokeStyle: "#ffffffb0", lineWidth: 0.7 }).strokeRect(...bounds);
  }
  // A rectangle does not cover the time in which one of its rows was not there.
  const leafAt = (y) => Math.floor((y * lives.length) / pen.height);
  for (let y = 0; y < pen.height; y++) {
    const here = lives.slice(leafAt(y), Math.max(leafAt(y + 1), leafAt(y) + 1));
    pen.clearRect(0, y, clamp(xOf(Math.min(...here.map((life) => life.from)), pen.width), 0, pen.width), 1);
    pen.clearRect(clamp(xOf(Math.max(...here.map((life) => life.to)), pen.width), 0, pen.width), y, pen.width, 1);
  }
  Object.assign(pen, { strokeStyle: INK, lineWidth: 1.5 });
  for (const rectangle of odd) {
    const [x, y, width, height] = rectangleBounds(rectangle, pen.width, pen.height);
    pen.strokeRect(x - 1, y - 1, width + 2, height + 2);
  }
}

const placeOfRectangle = ({ from, to, places }) => [from, to, Math.min(...places), Math.max(...places) + 1];

function setUpRectangles() {
  if (!data.rectangles) return;
  const { levels, suggested, slices } = data.rectangles;
  const panel = openPanel("rectangles");
  const nodes = unpackTree(data.rectangles.nodes);
  const leaves = data.rectangles.rows.map((id) => placesOfRows.get(id));
  const lives = leaves.map((place) => lifeOf(rows[place]));
  const slider = Object.assign(byId("granularity"), { max: levels.length - 1, value: suggested });
  const findings = element("ul", { id: "odd-ones", className: "legend lines" });
  const height = clamp(leaves.length * 14, 56, 256);
  let [rectangles, odd] = [[], []];
  onChoice(slider, () => {
    const level = levels[slider.value];
    rectangles = rectanglesOf(level, nodes, lives);
    odd = oddOnesOut(rectangles);
    byId("rectangles-note").textContent = `${counted(rectangles.length, "rectangle")} of the system tree and `
      + `${slices} slices, with ${percent(level.loss)} of the information lost`;
    findings.replaceChildren(...odd.map((one) => element("li", {},
      linkTo(placeOfRectangle(one), `${one.name}, ${period(one.from, one.to)}`),
      `: works ${percent(one.shares[WORK])} of the time, and its peers ${percent(one.usual)}`)));
  });
  const under = (x, y) => rectangles.filter((one) => {
    const [left, top, width, high] = rectangleBounds(one, 1e6, height);
    return left <= x * 1e6 && x * 1e6 <= left + width && top <= y * height && y * height <= top + high;
  }).sort((a, b) => a.places.length - b.places.length)[0];
  addTrack(panel, {
    height,
    caption: (pen) => labelRows(pen, leaves.map((place) => withInput(rows[place].input, rows[place].name))),
    names: (y) => [describeRows(leaves[Math.floor(y * leaves.length)], 0)],
    summary: () => `${counted(rectangles.length, "rectangle")}. Arrow keys read them`,
    draw: (pen) => drawRectangles(pen, rectangles, odd, lives),
    describe: (pixel, width, y) => {
      const one = under((pixel + 0.5) / width, y);
      return one && [one.name, `${counted(one.locations, "location")}, ${period(one.from, one.to)}`,
        ...activityLines(one.shares)];
    },
    across: () => middles(slices),
    down: () => [...new Set(rectangles.map(({ node }) => (node.first + 0.5) / leaves.length))].sort((a, b) => a - b),
    choose: (x, y) => under(x, y) && goTo(...placeOfRectangle(under(x, y))),
  });
  panel.append(element("ul", { className: "legend" },
    colourKey(WAITING_SCALE, "working all the time", "never working")), findings);
}
