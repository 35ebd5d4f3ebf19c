"use strict";
const page = JSON.parse(document.getElementById("data").textContent);
const main = document.querySelector("main");

// Only one page of a table is in the document, so its size hardly matters.
const ROWS_PER_PAGE = 50;
const SHAPES_PER_PAGE = 8;
const PLOT_WIDTH = 190;
const PLOT_HEIGHT = 33;
const SVG_TAGS = new Set(["svg", "g", "rect", "line", "circle", "text", "title"]);

/** An element. Children that are strings become text, never markup. */
function make(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS(svgNamespace, tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child));
  return node;
}

// The parser knows the namespace, so the page need not hold a web address.
const svgNamespace = document.createRange().createContextualFragment("<svg/>").firstChild.namespaceURI;

function definitions(pairs) {
  return make("dl", {}, pairs.flatMap(([term, text]) => [make("dt", {}, term), make("dd", {}, text)]));
}

function section(id, title, caption, controls, ...body) {
  const bar = make("div", { class: "bar" }, make("h2", {}, title), make("p", {}, caption), controls);
  main.append(make("section", { id }, bar, ...body));
  document.getElementById("theme").before(make("a", { href: `#${id}` }, title));
}

/** Buttons that step through a list, and call `draw` when they do. */
function pager(noun, size, draw) {
  let first = 0;
  const step = (text, label, by) =>
    make("button", { "aria-label": `${label} ${noun}`, click: () => { first += by; draw(); } }, text);
  const [back, place, on] = [step("‹", "Previous", -size), make("span"), step("›", "Next", size)];
  return {
    node: make("span", { class: "pager" }, back, place, on),
    reset() { first = 0; },
    /** The part of `items` to show now. */
    slice(items) {
      const end = Math.min(first + size, items.length);
      back.hidden = on.hidden = items.length <= size;
      back.disabled = first === 0;
      on.disabled = end === items.length;
      place.textContent = `${on.hidden ? end : `${first + 1}–${end}`} of ${items.length} ${noun}`;
      return items.slice(first, end);
    },
  };
}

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
function samplePlot({ ends, samples }) {
  const strips = samples.map(([places, repeated], index) => {
    const last = index === samples.length - 1 ? "last" : "";
    const cy = samples.length === 1 ? 10 : 5 + 10 * index;
    const dot = (place) => make("circle", { cx: 4 + (place / 999) * (PLOT_WIDTH - 8), cy, r: 3 });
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

/** A table that sorts, filters and pages. It returns a function that narrows it to one verdict. */
function grid(id, title, { caption, columns, rows }) {
  const text = (row, name) => row.text[columns.indexOf(name)] ?? "";
  const isDrawn = (name) => name === "90% interval" && id === "verdicts";
  const isUsed = ({ name, at }) => name !== "note" && rows.some((row) => (isDrawn(name) ? row.change : row.text[at]));
  const shown = columns.map((name, at) => ({ name, at })).filter(isUsed);
  const hasPlots = rows.some((row) => row.plot);
  const isNumber = (name) => !["case", "variant", "metric", "verdict"].includes(name) && !isDrawn(name);
  const collator = new Intl.Collator("en", { numeric: true });
  const body = make("tbody");
  const pages = pager("rows", ROWS_PER_PAGE, draw);
  const search = make("input", { type: "search", placeholder: "Filter", "aria-label": `Filter ${title}`, input: refilter });
  let verdict = null;
  let matching = rows;

  function cell(row, { name, at }, reach) {
    const content = row.text[at];
    if (name === "case") return make("td", { class: "name" }, content, make("small", {}, text(row, "note")));
    if (name === "variant") return make("td", { class: "name" }, content);
    if (name === "metric") return make("td", { class: "metric" }, content);
    if (name === "verdict") return make("td", {}, make("span", { class: "badge" }, content));
    if (name === "share") return make("td", { class: "number share", style: `--share: ${100 * row.keys[at]}%` }, content);
    if (isDrawn(name)) return make("td", {}, row.change && intervalPlot(row.change, content, reach));
    return make("td", { class: name === "change" ? "number change" : "number" }, content);
  }

  function draw() {
    const visible = pages.slice(matching);
    const widest = Math.max(...visible.flatMap((row) => row.change ?? []).map(Math.abs));
    const reach = Math.max(2 * page.threshold, 0.01, Math.min(widest, 1));
    body.replaceChildren(...visible.map((row) => make(
      "tr",
      { class: text(row, "verdict") || (text(row, "note").startsWith("failed") ? "failed" : "") },
      shown.map((column) => cell(row, column, reach)),
      hasPlots && make("td", {}, row.plot && samplePlot(row.plot)),
    )));
  }

  function refilter() {
    const words = search.value.toLowerCase().split(/\s+/);
    matching = rows.filter((row) => {
      row.all ??= row.text.join(" ").toLowerCase();
      return (!verdict || text(row, "verdict") === verdict) && words.every((word) => row.all.includes(word));
    });
    pages.reset();
    draw();
  }

  function sortBy(heading, at) {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.children) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    // Rows without a number come last either way.
    const byKey = ({ keys: { [at]: a } }, { keys: { [at]: b } }) => (a === null) - (b === null) || sign * (a - b);
    const byText = (a, b) => sign * collator.compare(a.text[at], b.text[at]);
    rows.sort(rows.some((row) => row.keys[at] != null) ? byKey : byText);
    refilter();
  }

  const headings = shown.map(({ name, at }) => {
    const button = make("button", { click: () => sortBy(button.parentNode, at) }, name);
    return make("th", { class: isNumber(name) ? "number" : "" }, button);
  });
  const samples = id === "verdicts" ? "samples (candidate in blue)" : "samples";
  const head = make("thead", {}, make("tr", {}, headings, hasPlots && make("th", {}, samples)));
  section(id, title, caption, [pages.node, search], make("div", { class: "scroll" }, make("table", {}, head, body)));
  draw();
  return (only) => { verdict = only; refilter(); };
}

function heatCell(cell) {
  if (!cell) return make("td");
  const [, text, ratio, detail] = cell;
  if (ratio === null) return make("td", { class: "number cell change failed", title: detail ?? "" }, text);
  // Colour grows with the logarithm, up to eight times the best.
  const worse = Math.min(1, Math.log2(ratio) / 3) * 75 + 8;
  const top = /^[*=]/.test(text) ? "top" : "";
  return make("td", { class: `number cell ${top}`, style: `--worse: ${worse}%` }, make("small", {}, detail), text);
}

function heatMaps(rankings) {
  const table = make("table", { class: "heat" });
  const pagers = [pager("kernels", ROWS_PER_PAGE, draw), pager("shapes", SHAPES_PER_PAGE, draw)];
  const change = () => { pagers.forEach((one) => one.reset()); draw(); };
  const family = make("select", { "aria-label": "Family", change });
  for (const { title } of rankings) family.append(make("option", {}, title));
  family.hidden = !rankings.some(({ title }) => title);

  function draw() {
    const { kernels, shapes } = rankings[family.selectedIndex];
    const columns = pagers[1].slice([...shapes.keys()]);
    const rows = pagers[0].slice([...kernels.entries()]).map(([place, { name, mean, cells }]) => {
      const byShape = new Map(cells.map((cell) => [cell[0], cell]));
      const start = [make("td", { class: "name" }, `${place + 1}. ${name}`), make("td", { class: "number" }, mean)];
      return make("tr", {}, start, columns.map((shape) => heatCell(byShape.get(shape))));
    });
    const titles = ["mean", ...columns.map((shape) => shapes[shape].replaceAll("/", "/\n"))];
    const head = make("tr", {}, make("th", {}, "kernel"), titles.map((title) => make("th", { class: "number" }, title)));
    table.replaceChildren(make("thead", {}, head), make("tbody", {}, rows));
  }

  const controls = [...pagers.map((one) => one.node), family];
  section("ranking", "Ranking", page.ranking_legend, controls, make("div", { class: "scroll" }, table));
  draw();
}

function summary(narrow) {
  const tiles = page.counts.map(([verdict, count]) => {
    const click = () => {
      const pressed = tile.ariaPressed !== "true";
      for (const other of tiles) other.ariaPressed = String(pressed && other === tile);
      narrow(pressed ? verdict : null);
    };
    const tile = make("button", { class: `tile ${verdict}`, "aria-pressed": false, click }, make("b", {}, `${count}`), verdict);
    return tile;
  });
  const weighted = page.weighted && make("div", { class: "tile new" }, make("b", {}, page.weighted), "call-weighted change");
  return make(
    "div",
    { id: "summary" },
    definitions(page.roles),
    tiles.length > 0 && make("div", { class: "tiles" }, tiles, weighted),
    page.warnings.map((warning) => make("div", { class: "notice doubt" }, make("b", {}, "Warning: "), warning)),
    page.advice.map(([sentence, command]) => make("div", { class: "notice new" }, sentence, make("pre", {}, command))),
  );
}

document.querySelector("h1").className = page.tone;
document.getElementById("theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
});

let narrowVerdicts;
main.append(summary((verdict) => narrowVerdicts(verdict)));
if (page.verdicts) narrowVerdicts = grid("verdicts", "Changes", page.verdicts);
if (page.costs) grid("costs", "Where the time goes", page.costs);
if (page.figures) grid("figures", "Figures", page.figures);
if (page.rankings.length > 0) heatMaps(page.rankings);
section("facts", "About the run", "", [], definitions(page.facts));
