"use strict";
// The data, and the pieces that every part of the page is made of.
const page = JSON.parse(document.getElementById("data").textContent);
const main = document.querySelector("main");
const SVG_TAGS = new Set(["svg", "g", "rect", "line", "circle", "text", "title"]);
// Only one page of a table is in the document, so its size hardly matters.
const ROWS_PER_PAGE = 50;
const PRINTED_ROWS = 2000;
let isPrinting = false;

const names = [];
for (const [shared, rest] of page.names) names.push(shared ? names.at(-1).slice(0, shared) + rest : rest);

/** The indexes that a list of steps stands for. */
function indexes(steps) {
  let index = 0;
  return steps.map((step) => (index += step));
}

// The parser knows the namespace, so the page need not hold a web address.
const svgNamespace = document.createRange().createContextualFragment("<svg/>").firstChild.namespaceURI;

/** An element. Children that are strings become text, never markup. */
function make(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag) ? document.createElementNS(svgNamespace, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

/** A name that wraps after a slash rather than inside a word. */
function breakable(name) {
  return make("span", {}, name.split(/(?<=\/)/).flatMap((part) => [part, make("wbr")]));
}

function definitions(pairs) {
  return make("dl", {}, pairs.flatMap(([term, text]) => [make("dt", {}, term), make("dd", {}, text)]));
}

function section(id, title, caption, controls, ...body) {
  const bar = make("div", { class: "bar" }, make("h2", {}, title), make("p", {}, caption), controls);
  const node = make("section", { id }, bar, ...body);
  main.append(node);
  // A link would replace the view, which the address holds.
  document.getElementById("theme").before(make("button", { class: "link", click: () => node.scrollIntoView() }, title));
}

/** Buttons that step through a list, and call `draw` when they do. */
function pager(noun, size, draw, printed = PRINTED_ROWS) {
  let first = 0;
  // A disabled button would lose the focus.
  const step = (text, label, by) => {
    const click = ({ target }) => {
      if (target.ariaDisabled !== "true") first += by;
      draw();
    };
    return make("button", { "aria-label": `${label} ${noun}`, click }, text);
  };
  const [back, place, on] = [step("‹", "Previous", -size), make("span", { role: "status" }), step("›", "Next", size)];
  return {
    node: make("span", { class: "pager" }, back, place, on),
    reset() { first = 0; },
    /** The part of `items` to show now. */
    slice(items) {
      const start = isPrinting && printed ? 0 : first;
      const end = Math.min(start + ((isPrinting && printed) || size), items.length);
      back.hidden = on.hidden = items.length <= size;
      back.ariaDisabled = String(start === 0);
      on.ariaDisabled = String(end === items.length);
      place.textContent = `${on.hidden ? end : `${start + 1}–${end}`} of ${items.length} ${noun}`;
      return items.slice(start, end);
    },
  };
}

/** A button that copies what `text` returns. */
function copyButton(label, text) {
  async function click() {
    try {
      await navigator.clipboard.writeText(text());
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = label), 1500);
    } catch {
      // A page that is served without TLS has no clipboard.
      const box = make("textarea", { readonly: "", "aria-label": "Text to copy", blur: () => box.remove() }, text());
      button.after(box);
      box.select();
    }
  }
  const button = make("button", { class: "copy", click }, label);
  return button;
}

/** Rows of text as a Markdown table, of which the first is the heading. */
function markdown([heading, ...rows]) {
  const escape = (text) => text.replace(/[\\|`*[\]~$<>&@#]|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&").replace(/\s*\n\s*/g, " ");
  const line = (cells) => `| ${cells.map(escape).join(" | ")} |\n`;
  return [heading, heading.map(() => "---"), ...rows].map(line).join("");
}

