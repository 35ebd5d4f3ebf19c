// What the reader has chosen. It lives in the address, and each part of the page is drawn from that.
let view = new URLSearchParams();
/** For each case, whether the filter lets it through; `null` without a filter. */
let matches = null;
const watchers = [];

const isShown = (index) => !matches || matches[index] === 1;

/** Every word must be in a name. An exact or quoted one may not be a part of a longer word or number. */
function match(filter, isExact) {
  const patterns = [...filter.matchAll(/"([^"]+)"|\S+/g)].map(([word, quoted]) => {
    const text = (quoted ?? word).replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
    const [before, after] = [/^\w/.test(quoted ?? word) ? "(?<!\\w)" : "", /\w$/.test(quoted ?? word) ? "(?!\\w|\\.\\d)" : ""];
    return quoted || isExact ? new RegExp(before + text + after) : new RegExp(text, "i");
  });
  return patterns.length ? Uint8Array.from(names, (name) => patterns.every((pattern) => pattern.test(name))) : null;
}

/** Has `draw` called at the start, and whenever the filter or one of `keys` changes. */
function watch(keys, draw) {
  watchers.push({ keys: ["filter", "exact", ...keys], draw });
}

function render(isFirst) {
  const old = view;
  view = new URLSearchParams(location.hash.slice(1));
  const changed = (keys) => isFirst === true || keys.some((key) => old.get(key) !== view.get(key));
  if (changed(["filter", "exact"])) matches = match(view.get("filter") ?? "", view.has("exact"));
  for (const { keys, draw } of watchers) if (changed(keys)) draw();
}

/** Sets a part of the view, or removes it given `null`. Back undoes it, unless it `amends` the last step. */
function choose(key, value, amends = false) {
  const next = new URLSearchParams(view);
  if (value === null) next.delete(key);
  else next.set(key, value);
  history[amends ? "replaceState" : "pushState"](null, "", `#${next}`);
  render();
}

function filterBar() {
  let isTyping = false;
  const input = () => {
    choose("filter", search.value || null, isTyping);
    isTyping = true;
  };
  const search = make("input", {
    type: "search", placeholder: "Filter by name", "aria-label": "Filter by name", autocomplete: "off",
    input, change: () => (isTyping = false),
  });
  const exact = make("input", { type: "checkbox", autocomplete: "off", change: () => choose("exact", exact.checked ? "1" : null) });
  const count = make("span", { role: "status" });
  addEventListener("popstate", () => (isTyping = false));
  watch([], () => {
    if (search.value !== (view.get("filter") ?? "")) search.value = view.get("filter") ?? "";
    exact.checked = view.has("exact");
    count.textContent = matches ? `${matches.reduce((sum, one) => sum + one, 0)} of ${names.length} cases` : "";
  });
  return make("div", { id: "filter" }, search, make("label", { title: "Match whole words and numbers" }, exact, " Exact"), count);
}

