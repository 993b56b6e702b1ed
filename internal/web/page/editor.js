// @ts-check
// A plain textarea, with line numbers and remarks drawn behind it. Only the lines in sight are drawn, so a long file costs little.

const LINE_HEIGHT = 24;
const EDITOR_PADDING = 8;

/** @typedef {{tone: string, text: string}} Remark */

const textarea = find(document, "#text", HTMLTextAreaElement);

/** @type {string[]} */
let lines = [];

/** @type {Map<number, Remark>} */
let remarks = new Map();

function drawLines() {
  const first = Math.floor(Math.max(textarea.scrollTop - EDITOR_PADDING, 0) / LINE_HEIGHT);
  const rows = lines.slice(first, first + textarea.rows + 2).map((text, i) => {
    const number = first + i + 1;
    const remark = remarks.get(number);
    const row = element("div", { className: remark ? `toned ${remark.tone}` : "" }, element("span", { className: "numeral" }, String(number)));
    if (!remark) return row;
    // An unseen copy of the line pushes the remark past its end.
    const ghost = element("span", { className: "ghost" }, text);
    ghost.style.marginLeft = `${-textarea.scrollLeft}px`;
    row.append(element("span", { className: "beside" }, ghost, element("span", { className: "remark" }, remark.text)));
    return row;
  });
  fill("#lines", ...rows);
  find(document, "#lines", HTMLElement).style.top = `${EDITOR_PADDING + first * LINE_HEIGHT - textarea.scrollTop}px`;
}

/** @param {string} text */
function showText(text) {
  if (textarea.value !== text) textarea.value = text;
  lines = text.split("\n");
  textarea.rows = Math.min(Math.max(lines.length + 1, 10), 20);
  textarea.parentElement?.style.setProperty("--gutter", `${String(lines.length).length * 10 + 26}px`);
  drawLines();
}

function caretLine() {
  return textarea.value.slice(0, textarea.selectionStart).split("\n").length;
}

/** @param {number} number */
function scrollToLine(number) {
  textarea.scrollTo(0, (number - textarea.rows / 2) * LINE_HEIGHT);
}

/** @param {number} number */
function linkToLine(number) {
  const onclick = () => {
    // The caret goes to the line's start, since the next key would replace a selection.
    const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
    textarea.setSelectionRange(start, start);
    textarea.focus();
    scrollToLine(number);
  };
  return element("button", { type: "button", className: "line-link", onclick }, `line ${comma(number)}`);
}

/**
 * @param {number | undefined} number
 * @param {string | undefined} text
 */
function drawQuote(number, text) {
  return !!number && !!text && element("p", { className: "quote" }, linkToLine(number), element("code", {}, ...isolated(text.slice(0, 300))));
}

textarea.addEventListener("scroll", drawLines);
