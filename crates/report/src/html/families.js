// The ranking and the charts of one family at a time.
const SHAPES_PER_PAGE = 8;
const CHARTS_PER_PAGE = 4;
/** Up to so many lines, a chart also names its grey ones. */
const FEW_LINES = 10;

const hasMatch = (steps) => !matches || indexes(steps).some(isShown);

/** A menu of families. `offer` lists some, and returns the one that the view and the menu name. */
function familyMenu() {
  const node = make("select", { "aria-label": "Family", autocomplete: "off", change: () => choose("family", node.value) });
  function offer(families) {
    node.replaceChildren();
    for (const family of families) node.append(make("option", { value: family }, family || "(no family)"));
    node.hidden = !families.some(Boolean);
    return (node.value = families.includes(view.get("family")) ? view.get("family") : families[0]) ?? null;
  }
  return { node, offer };
}

function heatCell(cell) {
  if (!cell) return make("td");
  const { text, ratio, detail } = cell;
  if (!ratio) return make("td", { class: `number cell ${detail ? "change failed" : ""}`, title: detail }, text);
  // Colour grows with the logarithm, up to eight times the best.
  const worse = Math.min(1, Math.log2(ratio) / 3) * 75 + 8;
  const top = /^[*=]/.test(text) ? "top" : "";
  return make("td", { class: `number cell ${top}`, style: `--worse: ${worse}%` }, make("small", {}, detail), text);
}

function heatMaps({ texts, maps }) {
  if (!maps.length) return;
  const table = make("table", { class: "heat" });
  const pagers = [pager("kernels", ROWS_PER_PAGE, draw), pager("shapes", SHAPES_PER_PAGE, draw, 0)];
  const menu = familyMenu();
  const ratios = texts.map(([text]) => parseFloat(text.replace(/^[*=]/, "")));
  const caption = make("span");
  let [map, kernels, shapes, copied] = [null, [], [], []];

  /** The kernels and shapes that the filter leaves. Means and order follow, but the best stays the best. */
  function narrow() {
    const rows = (map?.kernels ?? []).map((kernel) => ({ kernel, mean: kernel.mean }));
    if (!matches) return [rows, [...(map?.shapes ?? []).keys()]];
    const used = new Set();
    for (const row of rows) {
      const [cases, own] = [indexes(row.kernel.cases), indexes(row.kernel.shapes)];
      const cells = [...cases.keys()].filter((at) => isShown(cases[at]));
      for (const at of cells) used.add(own[at]);
      const logs = cells.map((at) => Math.log(ratios[row.kernel.ratios[at]])).filter(Number.isFinite);
      const mean = Math.exp(logs.reduce((sum, log) => sum + log, 0) / logs.length);
      Object.assign(row, { cells: cells.length, covered: logs.length, order: mean || 0, mean: logs.length ? mean.toFixed(2) : "" });
    }
    const left = rows.filter((row) => row.cells).sort((a, b) => b.covered - a.covered || a.order - b.order);
    for (const row of left) if (row.mean && row.covered < used.size) row.mean += ` (${row.covered} of ${used.size})`;
    return [left, [...used].sort((a, b) => a - b)];
  }

  function cellsOf(kernel, columns) {
    const [cases, own] = [indexes(kernel.cases), indexes(kernel.shapes)];
    return columns.map((shape) => own.indexOf(shape)).map((at) => at >= 0 && isShown(cases[at]) && {
      text: texts[kernel.ratios[at]][0], ratio: ratios[kernel.ratios[at]], detail: texts[kernel.details[at]][0],
    });
  }

  function draw() {
    const columns = pagers[1].slice(shapes);
    const titles = columns.map((shape) => map.shapes[shape]);
    const winners = columns.map((shape) => map.winners[shape] ?? ["", ""]);
    copied = [["kernel", "mean", ...titles], ["winner", "", ...winners.map(([name]) => name)]];
    const rows = pagers[0].slice([...kernels.entries()]).map(([place, { kernel, mean }]) => {
      const cells = cellsOf(kernel, columns);
      copied.push([kernel.name, mean, ...cells.map((cell) => cell.text ?? "")]);
      return make("tr", {}, make("td", { class: "case" }, breakable(`${place + 1}.\u00a0${kernel.name}`)), make("td", { class: "number" }, mean), cells.map(heatCell));
    });
    const heading = (title) => make("th", { class: "number", scope: "col" }, title.replaceAll("/", "/\n"));
    const winner = ([name, rate]) => make("td", { class: "number" }, name, make("small", {}, rate));
    table.hidden = !map;
    table.replaceChildren(
      make("thead", {}, make("tr", {}, make("th", { scope: "col" }, "kernel"), ["mean", ...titles].map(heading))),
      make("tbody", {}, make("tr", { class: "winners" }, make("td", { class: "case" }, "winner"), make("td"), winners.map(winner)), rows),
    );
  }

  const controls = [menu.node, ...pagers.map((one) => one.node), copyButton("Copy rows", () => markdown(copied))];
  section("ranking", "Ranking", caption, controls, make("div", { class: "scroll", tabindex: 0 }, table));
  watch(["family"], () => {
    const left = maps.filter((one) => one.kernels.some((kernel) => hasMatch(kernel.cases)));
    const family = menu.offer(left.map((one) => one.family));
    map = left.find((one) => one.family === family);
    const remarks = [map?.variant && `Measured with ${map.variant}.`, matches && "The best may be a kernel that the filter hides."];
    caption.textContent = map ? [page.ranking_legend, ...remarks.filter(Boolean)].join(" ") : "The filter matches no case of a ranking.";
    [kernels, shapes] = narrow();
    pagers.forEach((one) => one.reset());
    draw();
  });
  return draw;
}

/** A chart as it was drawn, without the lines and points that the filter hides. */
function chart({ title, drawing, lines }, [width, height]) {
  const svg = make("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title });
  svg.innerHTML = drawing;
  if (!matches) return svg;
  svg.querySelectorAll(".line").forEach((group, index) => {
    const kept = indexes(lines[index]).map(isShown);
    if (!kept.includes(true)) return group.remove();
    const path = group.querySelector("polyline");
    path.setAttribute("points", path.getAttribute("points").trim().split(" ").filter((_, at) => kept[at]).join(" "));
    path.setAttribute("stroke-linecap", "round");
    group.querySelectorAll("circle").forEach((dot, at) => kept[at] || dot.remove());
  });
  const left = svg.querySelectorAll(".line").length;
  svg.classList.toggle("few", left <= FEW_LINES);
  // The winners are those among all lines.
  if (left < lines.length) svg.querySelector(".leads").remove();
  return svg;
}

function charts({ size, drawn, left_out: leftOut }) {
  if (!drawn.length) return;
  const [body, menu, caption] = [make("div", { class: "charts", tabindex: 0 }), familyMenu(), make("span")];
  const pages = pager("charts", CHARTS_PER_PAGE, draw, ROWS_PER_PAGE);
  let shown = [];

  function draw() {
    body.replaceChildren(...pages.slice(shown).map((one) => chart(one, size)));
  }

  section("charts", "Scaling", caption, [menu.node, pages.node], body);
  watch(["family"], () => {
    const left = drawn.filter((one) => one.lines.some(hasMatch));
    const family = menu.offer([...new Set(left.map((one) => one.family))]);
    shown = left.filter((one) => one.family === family);
    const remarks = [!left.length && "The filter matches no case that is drawn.", leftOut && `${leftOut} more charts do not fit in the page.`];
    caption.textContent = remarks.filter(Boolean).join(" ");
    pages.reset();
    draw();
  });
  return draw;
}

