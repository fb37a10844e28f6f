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
  const byActivity = present.some((amount) => amount > 0) ? [
    { name: "time working", value: work, text: percent },
    { name: "time not working", value: (hosts) => 1 - work(hosts), text: percent },
  ] : [];
  return [...byActivity, ...metrics.map(({ name, unit, low, high, values: packed }) => {
    const values = unpackCurve(packed, low, high);
    return { name, value: mean(values, (at) => (Number.isNaN(values[at]) ? 0 : 1)), text: (value) => curveText(value, { unit, low, high }) };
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

const trafficText = (amount) => (data.machine.byBytes ? scaled(Math.round(amount), "B") : counted(Math.round(amount), "message"));

/** `toggle(node)` folds or unfolds a group. */
function drawMachine(graph, { nodes, unfolded, edges, sizing, toggle }) {
  const count = data.machine.hosts.length;
  const width = graph.clientWidth;
  const radius = clamp(Math.min(width / 2 - 110, 50 + 8 * count), 50, 190);
  const angleAt = (leaf) => (2 * Math.PI * leaf) / count - Math.PI;
  const angleOf = (node) => angleAt((node.first + node.end - 1) / 2);
  const point = (angle, distance) => [Math.cos(angle), Math.sin(angle)].map((part) => (part * distance).toFixed(1));
  const isVisible = (node) => !node.parent || (unfolded.has(node.parent) && isVisible(node.parent));
  const depthOf = (node) => (node.parent ? 1 + depthOf(node.parent) : 0);
  const shown = nodes.filter((node) => isVisible(node) && !unfolded.has(node));
  const groups = nodes.filter((node) => node.parent && isVisible(node) && unfolded.has(node));
  const asButton = (node, target) => {
    target.setAttribute("role", "button");
    target.setAttribute("aria-expanded", unfolded.has(node));
    return Object.assign(target, { onclick: () => toggle(node), onkeydown: (event) => event.key === "Enter" && toggle(node) });
  };

  const traffic = trafficBetween(shown, edges);
  const lines = traffic.map(([one, other, amount]) => {
    const [from, to] = [one, other].map((node) => point(angleOf(node), radius));
    const bend = from.map((part, axis) => (Number(part) + Number(to[axis])) * 0.3);
    const line = drawn("path", { class: "edge", d: `M${from}Q${bend} ${to}`, "stroke-width": 0.5 + (7 * amount) / traffic.at(-1)[2] });
    onPointing(line, () => [`${one.name} and ${other.name}`, trafficText(amount)]);
    return line;
  });

  const values = shown.map((node) => sizing.value(node.hosts));
  const most = Math.max(...values.filter(Number.isFinite).map(Math.abs), 1e-300);
  const names = shortenedTo(width < 560 ? 12 : 24, shown.map((node) => node.name));
  const deepest = Math.max(0, ...groups.map(depthOf));
  const outside = radius + 24 + 9 * deepest;
  const discs = shown.map((node, at) => {
    const [cx, cy] = point(angleOf(node), radius);
    const room = clamp((Math.PI * radius * (node.end - node.first)) / count, 3, 18);
    const r = Number.isFinite(values[at]) ? Math.max(clamp((Math.PI * radius) / shown.length, 4, 18) * Math.sqrt(Math.abs(values[at]) / most), 1.5) : 0;
    const degrees = (angleOf(node) * 180) / Math.PI;
    const isLeft = Math.abs(degrees) > 90;
    const turn = count <= 12 ? "" : `rotate(${isLeft ? degrees + 180 : degrees})`;
    const label = drawn("text", { transform: `translate(${point(angleOf(node), outside)}) ${turn}`, dy: 4, "text-anchor": isLeft ? "end" : "start" },
      room >= 5 || at % Math.ceil(5 / ((Math.PI * radius) / count)) === 0 ? names[at] : "");
    const own = sum(traffic, ([one, other, amount]) => (one === node || other === node ? amount : 0));
    const details = [node.name, `${sizing.name}: ${Number.isFinite(values[at]) ? sizing.text(values[at]) : "none in view"}`,
      edges.length > 0 && `${trafficText(own)} with the others`];
    const disc = drawn("g", { class: "host", "data-node": nodes.indexOf(node), "aria-label": details.filter(Boolean).join(", ") },
      drawn("circle", { cx, cy, r }), drawn("circle", { class: "reach", cx, cy, r: room }), label);
    withDetails(disc, () => [...details, node.children.length > 0 && "Click to unfold"]);
    return node.children.length > 0 ? asButton(node, disc) : disc;
  });

  const arcs = groups.map((node) => {
    const distance = radius + 24 + 9 * (deepest - depthOf(node));
    const [from, to] = [angleAt(node.first - 0.35), angleAt(node.end - 0.65)];
    const d = `M${point(from, distance)}A${distance} ${distance} 0 ${Number(to - from > Math.PI)} 1 ${point(to, distance)}`;
    const arc = drawn("path", { class: "arc", d, "data-node": nodes.indexOf(node), "aria-label": node.name });
    return asButton(node, withDetails(arc, () => [node.name, "Click to fold"]));
  });

  const half = radius + (count <= 12 ? 50 : 150);
  graph.setAttribute("viewBox", `${-width / 2} ${-half} ${width} ${2 * half}`);
  graph.replaceChildren(...lines, ...arcs, ...discs);
  const heaviest = traffic.length > 0 ? `. The widest edge carries ${trafficText(traffic.at(-1)[2])}` : "";
  const lighter = data.machine.edgesLeftOut > 0 ? `; ${counted(data.machine.edgesLeftOut, "light edge")} left out` : "";
  byId("machine-note").textContent = `${period(view.from, view.to)}. The largest node has ${sizing.text(most)}${heaviest}${lighter}`;
}

function setUpMachine() {
  const choices = data.machine ? sizings() : [];
  if (choices.length === 0) return;
  const nodes = unpackTree(data.machine.nodes);
  for (const node of nodes) node.hosts = data.machine.hosts.slice(node.first, node.end);
  const edges = data.machine.edges.map(([one, other, most, packed]) => ({ ends: [one, other], values: unpackCurve(packed, 0, most) }));
  const unfolded = unfoldedAtFirst(nodes[0]);
  const graph = openPanel("machine").appendChild(drawn("svg", { id: "graph", role: "group", "aria-label": "The hosts and their traffic" }));
  const names = shortenedTo(32, choices.map((choice) => choice.name));
  byId("sizing").append(...names.map((name, value) => element("option", { value }, name)));
  const paint = () => drawMachine(graph, { nodes, unfolded, edges, toggle, sizing: choices[byId("sizing").value] });
  function toggle(node) {
    if (!unfolded.delete(node)) unfolded.add(node);
    paint();
    graph.querySelector(`[data-node="${nodes.indexOf(node)}"]`).focus({ preventScroll: true });
  }
  onChoice(byId("sizing"), () => {});
  painters.push(paint);
}
