// The page as a whole.
function summary() {
  const tiles = page.counts.map(([verdict, count]) => {
    const click = () => choose("tile", view.get("tile") === verdict ? null : verdict);
    const tile = make("button", { class: `tile ${verdict}`, click }, make("b", {}, `${count}`), verdict);
    watch(["tile"], () => (tile.ariaPressed = String(view.get("tile") === verdict)));
    return tile;
  });
  const totals = page.totals.map(([what, change]) => make("div", { class: "tile new" }, make("b", {}, change), what));
  return make(
    "div",
    { id: "summary" },
    definitions(page.roles),
    tiles.length > 0 && make("div", { class: "tiles" }, tiles, totals),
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

main.append(summary(), filterBar());
const redraws = [
  grid("verdicts", "Changes", page.verdicts),
  grid("failures", "Failures", page.failures),
  heatMaps(page.rankings),
  grid("costs", "Where the time goes", page.costs),
  charts(page.charts),
  grid("figures", "Figures", page.figures),
  grid("skips", "Skipped", page.skips),
];
section("facts", "About the run", "", [], definitions(page.facts));
render(true);

addEventListener("popstate", render);
for (const event of ["beforeprint", "afterprint"]) {
  addEventListener(event, () => {
    isPrinting = event === "beforeprint";
    for (const draw of redraws) draw?.();
  });
}
