// The hosts as a graph, for the time in view. They keep their places on a circle, in the order of the system tree, and
// a folded group sits in the middle of its hosts' arc.

function drawn(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** The sum over the view of `valueOf(slice)`, of which a slice at the edge counts in part. */
function sumInView(valueOf) {
  const { slices } = data.machine;
  let total = 0;
  for (let slice = Math.floor(view.from * slices); slice < Math.min(view.to * slices, slices); slice++) {
    total += valueOf(slice) * (Math.min(slice + 1, view.to * slices) - Math.max(slice, view.from * slices));
  }
  return total;
}

/** The ways to size a node. Each gives a `value(hosts)`, which is NaN if they have none in view, and its `text`. */
function sizings() {
  const { slices, metrics } = data.machine;
  const mean = (values, weights) => (hosts) => {
    const total = (of) => sum(hosts, (host) => sumInView((slice) => of(host * slices + slice)));
    return total((at) => weights(at) && weights(at) * values[at]) / total(weights);
  };
  const present = unpackCurve(data.machine.present);
  const work = mean(unpackCurve(data.machine.work), (at) => present[at]);
  const isActive = (host) => present.slice(host * slices, (host + 1) * slices).some((amount) => amount > 0);
  const byActivity = data.machine.hosts.filter(isActive).length > 1 ? [
    { name: "time working", value: work, text: percent },
    { name: "time not working", value: (hosts) => 1 - work(hosts), text: percent },
  ] : [];
  return [...byActivity, ...metrics.map(({ name, unit, low, high, values: packed }) => {
    const values = unpackCurve(packed, low, high);
    const weights = (at) => (Number.isNaN(values[at]) ? 0 : 1);
    return { name, value: mean(values, weights), text: (value) => curveText(value, { unit, low, high }) };
  })];
}

/** Unfolds the tree level by level, as far as the names can still be read. */
function unfoldedAtFirst(top) {
  const unfolded = new Set();
  for (let level = [top]; level.some((node) => node.children.length > 0);) {
    const next = level.flatMap((node) => (node.children.length > 0 ? node.children : [node]));
    if (next.length > 48) break;
    for (const node of level.filter(({ children }) => children.length > 0)) unfolded.add(node);
    level = next;
  }
  return unfolded;
}

/** The traffic in view between the nodes on show, as `[one, other, amount]`, the heaviest last. */
function trafficBetween(shown, edges) {
  const nodeOf = new Map(shown.flatMap((node, at) => node.hosts.map((host) => [host, at])));
  const amounts = new Map();
  for (const { ends, values } of edges) {
    const [one, other] = ends.map((host) => nodeOf.get(host)).sort((a, b) => a - b);
    const key = one * shown.length + other;
    if (one !== other) amounts.set(key, (amounts.get(key) ?? 0) + sumInView((slice) => values[slice]));
  }
  return [...amounts].filter(([, amount]) => amount > 0).sort((a, b) => a[1] - b[1])
    .map(([key, amount]) => [shown[Math.floor(key / shown.length)], shown[key % shown.length], amount]);
}

const trafficText = (amount) =>
  (data.machine.byBytes ? scaled(Math.round(amount), "B") : counted(Math.round(amount), "message"));

/** Where things go in a graph of this width. The arcs of unfolded groups lie in `rings` around the nodes. */
function circleFor(width, rings) {
  const count = data.machine.hosts.length;
  const radius = clamp(Math.min(width / 2 - 110, 50 + 8 * count), 50, 190);
  const angleAt = (leaf) => (2 * Math.PI * leaf) / count - Math.PI;
  return {
    width, radius, angleAt,
    turnsLabels: count > 12,
    roomOfHost: (Math.PI * radius) / count,
    ring: (depth) => radius + 24 + 9 * (rings - depth),
    angleOf: (node) => angleAt((node.first + node.end - 1) / 2),
    point: (angle, distance) => [Math.cos(angle), Math.sin(angle)].map((part) => Math.round(10 * part * distance) / 10),
  };
}

function edgeShape({ point, angleOf, radius }, [one, other, amount], heaviest) {
  const [from, to] = [one, other].map((node) => point(angleOf(node), radius));
  const bend = from.map((part, axis) => (part + to[axis]) * 0.3);
  const width = 0.5 + (7 * amount) / heaviest;
  const line = drawn("path", { class: "edge", d: `M${from}Q${bend} ${to}`, "stroke-width": width });
  onPointing(line, () => [`${one.name} and ${other.name}`, trafficText(amount)]);
  return line;
}

function nodeShape(circle, node, { size, label, details }) {
  const angle = circle.angleOf(node);
  const [cx, cy] = circle.point(angle, circle.radius);
  const isLeft = Math.cos(angle) < 0;
  const turn = circle.turnsLabels ? (angle * 180) / Math.PI + (isLeft ? 180 : 0) : 0;
  const transform = `translate(${circle.point(angle, circle.ring(0))}) rotate(${turn})`;
  const shape = drawn("g", { class: "host", "aria-label": details.filter(Boolean).join(", ") },
    drawn("circle", { cx, cy, r: size }),
    drawn("circle", { class: "reach", cx, cy, r: clamp(circle.roomOfHost * node.hosts.length, 3, 18) }),
    drawn("text", { transform, dy: 4, "text-anchor": isLeft ? "end" : "start" }, label));
  return withDetails(shape, () => [...details, node.children.length > 0 && "Click to unfold"]);
}

function arcShape({ ring, angleAt, point }, node) {
  const distance = ring(node.depth);
  const [from, to] = [angleAt(node.first - 0.35), angleAt(node.end - 0.65)];
  const isLarge = Number(to - from > Math.PI);
  const d = `M${point(from, distance)}A${distance} ${distance} 0 ${isLarge} 1 ${point(to, distance)}`;
  return withDetails(drawn("path", { class: "arc", d, "aria-label": node.name }), () => [node.name, "Click to fold"]);
}

/** `toggle(node)` folds or unfolds a group. Each node on show gets its `shape`. */
function drawMachine(graph, { nodes, unfolded, edges, sizing, toggle }) {
  const isVisible = (node) => !node.parent || (unfolded.has(node.parent) && isVisible(node.parent));
  const shown = nodes.filter((node) => isVisible(node) && !unfolded.has(node));
  const groups = nodes.filter((node) => node.parent && isVisible(node) && unfolded.has(node));
  const circle = circleFor(graph.clientWidth, Math.max(0, ...groups.map((node) => node.depth)));
  const traffic = trafficBetween(shown, edges);
  const heaviest = traffic.at(-1)?.[2];
  const values = shown.map((node) => sizing.value(node.hosts));
  const most = Math.max(0, ...values.filter(Number.isFinite).map(Math.abs));
  const largest = clamp((Math.PI * circle.radius) / shown.length, 4, 18);
  const names = shortenedTo(circle.width < 560 ? 12 : 24, shown.map((node) => node.name));
  const hostsForLabel = Math.ceil(5 / circle.roomOfHost);

  shown.forEach((node, at) => {
    const hasValue = Number.isFinite(values[at]);
    const own = sum(traffic, ([one, other, amount]) => (one === node || other === node ? amount : 0));
    node.shape = nodeShape(circle, node, {
      size: hasValue ? Math.max(largest * Math.sqrt(Math.abs(values[at]) / most) || 0, 1.5) : 0,
      label: node.hosts.length >= hostsForLabel || node.first % hostsForLabel === 0 ? names[at] : "",
      details: [node.name, `${sizing.name}: ${hasValue ? sizing.text(values[at]) : "none in view"}`,
        edges.length > 0 && `${trafficText(own)} with the others`],
    });
  });
  for (const node of groups) node.shape = arcShape(circle, node);
  for (const node of [...shown, ...groups].filter(({ children }) => children.length > 0)) {
    node.shape.setAttribute("role", "button");
    node.shape.setAttribute("aria-expanded", unfolded.has(node));
    node.shape.onclick = () => toggle(node);
    node.shape.onkeydown = (event) => event.key === "Enter" && toggle(node);
  }

  const half = data.machine.hosts.length === 2 ? 40 : circle.radius + (circle.turnsLabels ? 140 : 50);
  graph.setAttribute("viewBox", `${-circle.width / 2} ${-half} ${circle.width} ${2 * half}`);
  graph.replaceChildren(
    ...traffic.map((edge) => edgeShape(circle, edge, heaviest)), ...[...groups, ...shown].map((node) => node.shape));
  byId("machine-note").textContent = [
    period(view.from, view.to),
    `The largest node has ${sizing.text(most)}`,
    heaviest && `The widest edge carries ${trafficText(heaviest)}`,
    data.machine.edgesLeftOut > 0 && `${counted(data.machine.edgesLeftOut, "light edge")} left out`,
  ].filter(Boolean).join(". ");
}

function setUpMachine() {
  const choices = data.machine ? sizings() : [];
  if (choices.length === 0) return;
  const nodes = unpackTree(data.machine.nodes);
  for (const node of nodes) {
    node.hosts = data.machine.hosts.slice(node.first, node.end);
    node.depth = node.parent ? node.parent.depth + 1 : 0;
  }
  const edges = data.machine.edges.map(([one, other, most, packed]) =>
    ({ ends: [one, other], values: unpackCurve(packed, 0, most) }));
  const unfolded = unfoldedAtFirst(nodes[0]);
  const graph = openPanel("machine").appendChild(drawn("svg",
    { id: "graph", role: "group", "aria-label": "The hosts and their traffic" }));
  const names = shortenedTo(32, choices.map((choice) => choice.name));
  byId("sizing").append(...names.map((name, value) => element("option", { value }, name)));
  const paint = () => drawMachine(graph, { nodes, unfolded, edges, toggle, sizing: choices[byId("sizing").value] });
  function toggle(node) {
    if (!unfolded.delete(node)) unfolded.add(node);
    paint();
    node.shape.focus({ preventScroll: true });
  }
  onChoice(byId("sizing"), () => {});
  painters.push(paint);
}
