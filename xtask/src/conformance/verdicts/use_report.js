// Uses a report of 10,000 cases as a reader would, and leaves the outcome in the page's title.
const all = (selector) => [...document.querySelectorAll(selector)];
const press = (selector, text) => all(selector).find((node) => node.textContent.endsWith(text)).click();
const column = (at) => all("#verdicts tbody tr").map((row) => row.cells[at].textContent);
const background = () => getComputedStyle(document.body).backgroundColor;

function filter(text) {
  const input = document.querySelector("#verdicts input");
  input.value = text;
  input.dispatchEvent(new Event("input"));
}

const checks = {
  "the worst case comes first": () => column(0)[0] === "sum/k3/n:7",
  "intervals and samples are drawn": () => all("#verdicts .range").length === 50 && all("#verdicts .dots").length === 100,
  "the heat map marks each shape's best": () => all("#ranking td.top").length >= 8,
  "the document stays small": () => all("*").length < 5000,
  "a tile narrows the table": () => {
    press(".tile", "regressed");
    const rows = column(0).length;
    press(".tile", "regressed");
    return rows === 1 && column(0).length === 50;
  },
  "the filter reaches every row": () => (filter("K9/ n:999"), column(0).join() === "sum/k9/n:999"),
  "names stay text": () => (filter("<\/script>"), column(0)[0].includes("<img") && all("img").length === 0),
  "numbers sort as numbers, both ways": () => {
    filter("sum/");
    press("#verdicts th button", "baseline");
    const least = column(0)[0];
    press("#verdicts th button", "baseline");
    return least === "sum/k0/n:0" && column(0)[0] === "sum/k9/n:999";
  },
  "pages turn": () => {
    press("#verdicts .pager button", "›");
    return document.querySelector("#verdicts .pager").textContent.includes("51–100 of 10000");
  },
  "the theme changes": () => {
    const before = background();
    document.getElementById("theme").click();
    return background() !== before;
  },
};
const failed = Object.keys(checks).filter((name) => !checks[name]());
document.title = failed.length ? `not so: ${failed.join("; ")}` : `${Object.keys(checks).length} uses work`;
