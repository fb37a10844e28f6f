// What kind of time the threads spend, and when the devices are busy.

/** The values of a curve under a pixel. */
const valuesAt = (curve, pixel, width) =>
  curve.slice(...columnsAt(pixel, width, curve.length)).filter((value) => !Number.isNaN(value));

/** Their mean; NaN if there are none. */
function meanAt(curve, pixel, width) {
  const values = valuesAt(curve, pixel, width);
  return values.length === 0 ? NaN : sum(values, (value) => value / values.length);
}

function periodAt(curve, pixel, width) {
  return period(...columnsAt(pixel, width, curve.length).map((column) => column / curve.length));
}

function addActivityTrack(panel, { label, seconds, curves: packed }, name) {
  const curves = packed.map((curve) => unpackCurve(curve));
  const sharesAt = (pixel, width) => curves.map((curve) => meanAt(curve, pixel, width));
  const texts = percents(seconds);
  addTrack(panel, {
    height: data.activities.length > 2 ? 44 : 56,
    caption: [nameTag("span", {}, null, name, label)],
    scale: () => ["100%", "0%"],
    summary: () => `${label}: ${ACTIVITIES.map((activity, at) => `${texts[at]} ${activity.name}`).join(", ")}`,
    draw: (pen) => {
      box(pen, PAPER, 0, 0, pen.width, pen.height);
      drawGrid(pen);
      for (let x = 0; x < pen.width; x++) {
        let y = pen.height;
        sharesAt(x, pen.width).forEach((share, at) => {
          y -= share * pen.height;
          if (share > 0) box(pen, ACTIVITIES[at].colour, x, y, 1, share * pen.height);
        });
      }
    },
    describe: (pixel, width) => {
      const shares = sharesAt(pixel, width);
      return !Number.isNaN(shares[0]) && [label, periodAt(curves[0], pixel, width), ...activityLines(shares)];
    },
  });
  const totals = activityLines(seconds).filter(Boolean).map((line) => element("li", {}, ...line));
  panel.append(element("ul", { className: "legend" }, ...totals));
}

function setUpActivities() {
  const names = shortenedTo(56, data.activities.map((panel) => panel.label));
  data.activities.forEach((panel, at) => addActivityTrack(openPanel("activities"), panel, names[at]));
}

function setUpDevices() {
  if (data.devices.length === 0) return;
  const devices = data.devices.map((device) => ({ ...device, curve: unpackCurve(device.curve) }));
  // One kernel in a long run would read as a device that is always busy.
  const tails = devices.map(({ busy, seconds }) =>
    `: ${percent(busy)} ${seconds < secondsBetween(0, 1) / 2 ? `of ${duration(seconds)}` : "busy"}`);
  const names = devices.map(({ name }) => name);
  const labels = names.map((name, line) => name + tails[line]);
  const tailsIn = (width) => (width > 140 ? tails : devices.map(({ busy }) => `: ${percent(busy)}`));
  const height = Math.min(devices.length * 32, Math.max(192, devices.length * 4));
  const step = height / devices.length;
  const at = (y) => Math.floor(y * devices.length);
  addTrack(openPanel("devices"), {
    height,
    caption: (pen) => labelRows(pen, names, { colour: INK, tails: tailsIn(pen.width) }),
    names: (y) => [labels[at(y)]],
    summary: () => labels.join("; "),
    draw: (pen) => {
      drawGrid(pen);
      devices.forEach(({ curve }, line) => {
        for (let x = 0; x < pen.width; x++) {
          const busy = meanAt(curve, x, pen.width) * (step - 1);
          if (Number.isNaN(busy)) continue;
          box(pen, "#e6e8eb", x, line * step, 1, step - 1);
          box(pen, "#3d7fc4", x, (line + 1) * step - 1 - busy, 1, busy);
        }
      });
    },
    describe: (pixel, width, y) => {
      const { curve } = devices[at(y)];
      const busy = meanAt(curve, pixel, width);
      return [labels[at(y)], !Number.isNaN(busy) && `${periodAt(curve, pixel, width)}: ${percent(busy)} busy`];
    },
    down: () => middles(devices.length),
  });
}
