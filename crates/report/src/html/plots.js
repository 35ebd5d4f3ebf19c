// The small pictures in a table's row.
const PLOT_WIDTH = 170;
const PLOT_HEIGHT = 33;
const [FIRST_PLACE, LAST_PLACE] = ["]", "~"].map((letter) => letter.charCodeAt(0));

function plotFrame(label, ...children) {
  const size = { width: PLOT_WIDTH, height: PLOT_HEIGHT, role: "img" };
  return make("svg", size, make("title", {}, label), ...children);
}

/** A change and its interval over the threshold's band. `reach` is the change at either edge. */
function intervalPlot([change, low = change, high = change], label, reach) {
  const x = (value) => PLOT_WIDTH / 2 + (PLOT_WIDTH / 2 - 6) * Math.max(-1, Math.min(1, value / reach));
  const [left, right, y] = [x(-page.threshold), x(page.threshold), 10];
  return plotFrame(
    label,
    make("rect", { class: "band", x: left, width: right - left, y: 1, height: 18, rx: 3 }),
    make("line", { class: "zero", x1: x(0), x2: x(0), y1: 1, y2: 19 }),
    make("line", { class: "range", x1: x(low), x2: x(high), y1: y, y2: y }),
    make("circle", { class: "point", cx: x(change), cy: y, r: 4 }),
    make("text", { x: x(0), y: PLOT_HEIGHT - 2, "text-anchor": "middle" }, label),
  );
}

/** A dot for each process, or a ring for each repetition of the only one. */
function samplePlot(text) {
  const lines = text.split("\n");
  const place = (letter) => (letter.charCodeAt(0) - FIRST_PLACE) / (LAST_PLACE - FIRST_PLACE);
  const [ends, samples] = [lines.slice(0, 2), lines.slice(2).map(([kind, ...dots]) => [dots.map(place), kind === "r"])];
  const strips = samples.map(([places, repeated], index) => {
    const last = index === samples.length - 1 ? "last" : "";
    const cy = samples.length === 1 ? 10 : 5 + 10 * index;
    const dot = (part) => make("circle", { cx: 4 + part * (PLOT_WIDTH - 8), cy, r: 3 });
    return make("g", { class: `dots ${last} ${repeated ? "repeated" : ""}` }, places.map(dot));
  });
  const what = samples.some(([, repeated]) => repeated) ? "Repetitions in one process" : "One dot a process";
  return plotFrame(
    samples.length > 1 ? `${what}: the baseline above, the candidate below` : what,
    strips,
    make("text", { x: 0, y: PLOT_HEIGHT - 2 }, ends[0]),
    make("text", { x: PLOT_WIDTH, y: PLOT_HEIGHT - 2, "text-anchor": "end" }, ends[1]),
  );
}

