// A table of cases that sorts, narrows and pages.
const WORDS = new Set(["case", "variant", "metric", "verdict", "cause", "command", "samples"]);
const UNSORTED = new Set(["samples", "command"]);
/** The columns whose first click puts the largest first, as that is the worst. */
const LARGEST_FIRST = new Set(["change", "90% interval", "time", "calls", "total", "share"]);
const FEW_LOGS = 4;
const collator = new Intl.Collator("en", { numeric: true });

function grid(id, title, data) {
  if (!data) return;
  const cases = indexes(data.cases);
  const columns = new Map(data.columns.map((column) => [column.name, column]));
  const entry = (row, name) => columns.get(name)?.texts[columns.get(name).cells[row] ?? 0] ?? ["", []];
  const text = (row, name) => (name === "case" ? names[cases[row]] : entry(row, name)[0]);
  const numbers = (row, name) => entry(row, name)[1];
  const shown = [...columns.keys()].filter((name) => name !== "note" && name !== "log");
  const isDrawn = (name) => name === "90% interval" && id === "verdicts";
  const kind = (name) => (isDrawn(name) ? "interval" : `${WORDS.has(name) ? "" : "number "}${name.replace(/\W/g, "")}`);
  const body = make("tbody");
  const pages = pager("rows", ROWS_PER_PAGE, draw);
  const sortKey = `${id}-sort`;
  let [matching, visible] = [[], []];

  function content(row, name, reach) {
    const own = text(row, name);
    if (name === "case") return [breakable(own), make("small", {}, text(row, "note"))];
    if (name === "verdict") return make("span", { class: "badge" }, own);
    if (name === "samples") return own && samplePlot(own);
    if (name === "command") return own && copyButton("Copy command", () => own);
    if (isDrawn(name)) return text(row, "change") && intervalPlot([...numbers(row, "change"), ...numbers(row, name)], own, reach);
    if (name !== "cause" || !text(row, "log")) return own;
    const [path, ...lines] = text(row, "log").split("\n");
    const open = isPrinting || matching.length <= FEW_LOGS ? { open: "" } : {};
    return [own, make("details", open, make("summary", {}, `The end of ${path}`), make("pre", {}, lines.join("\n")))];
  }

  function draw() {
    visible = pages.slice(matching);
    const changes = visible.flatMap((row) => [...numbers(row, "change"), ...numbers(row, "90% interval")]);
    const reach = Math.max(2 * page.threshold, 0.01, Math.min(Math.max(...changes.map(Math.abs)), 1));
    body.replaceChildren(...visible.map((row) => {
      const cell = (name) => {
        const share = name === "share" ? { style: `--share: ${100 * (numbers(row, name)[0] ?? 0)}%` } : {};
        return make("td", { class: kind(name), "data-name": name, ...share }, content(row, name, reach));
      };
      const fails = id === "failures" || text(row, "note").startsWith("failed");
      return make("tr", { class: text(row, "verdict") || (fails ? "failed" : "") }, shown.map(cell));
    }));
  }

  /** Sorts by a column, of which `-` in front turns the order round. */
  function sort(order) {
    const [name, sign] = order.startsWith("-") ? [order.slice(1), -1] : [order, 1];
    for (const [at, heading] of headings.entries()) {
      heading.ariaSort = shown[at] !== name ? null : sign > 0 ? "ascending" : "descending";
    }
    if (!shown.includes(name)) return;
    if (columns.get(name).texts.some(([, own]) => own.length)) {
      // Rows without a number come last either way.
      const keys = Float64Array.from(cases, (_, row) => sign * (numbers(row, name).at(-1) ?? sign * Number.MAX_VALUE));
      matching.sort((a, b) => keys[a] - keys[b]);
    } else {
      matching.sort((a, b) => sign * collator.compare(text(a, name), text(b, name)));
    }
  }

  const headings = shown.map((name) => {
    const first = LARGEST_FIRST.has(name) ? `-${name}` : name;
    const click = () => choose(sortKey, view.get(sortKey) !== first ? first : first === name ? `-${name}` : name);
    const label = name === "samples" && id === "verdicts" ? "samples (candidate in blue)" : name;
    return make("th", { class: kind(name), scope: "col" }, UNSORTED.has(name) ? label : make("button", { click }, name));
  });
  const copy = copyButton("Copy rows", () => {
    const copied = [...columns.keys()].filter((name) => name !== "log" && !UNSORTED.has(name) && visible.some((row) => text(row, name)));
    return markdown([copied, ...visible.map((row) => copied.map((name) => text(row, name)))]);
  });
  const table = make("table", { class: "grid" }, make("thead", {}, make("tr", {}, headings)), body);
  section(id, title, data.caption, [pages.node, copy], table);
  watch([sortKey, "tile"], () => {
    const tile = id === "verdicts" && view.get("tile");
    matching = [];
    for (let row = 0; row < cases.length; row++) {
      if (isShown(cases[row]) && (!tile || text(row, "verdict") === tile)) matching.push(row);
    }
    sort(view.get(sortKey) ?? "");
    pages.reset();
    draw();
  });
  return draw;
}

