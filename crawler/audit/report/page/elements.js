// @ts-check
// The parts that rows are built of. A site's text enters the document only as text.

/** @typedef {Node | string | false} Child False stands for a part that does not apply. */

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {Child[]} children
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== false));
  return made;
}

/**
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} type
 */
function find(parent, selector, type) {
  const found = parent.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the report has no ${selector}`);
  return found;
}

/** @param {number} n */
function comma(n) {
  return n.toLocaleString("en");
}

/**
 * @param {number} n
 * @param {string} noun
 */
function counted(n, noun) {
  return `${comma(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {Child} child */
function aside(child) {
  return child !== false && child !== "" && element("small", {}, child);
}

/** @param {number} i */
function linkToURL(i) {
  const href = absolute(i);
  return /^https?:/.test(href) ? element("a", { href }, data.urls[i]) : data.urls[i];
}

/** @param {number} place */
function linkToLine(place) {
  const { file, line } = data.places[place];
  if (line === 0) return false;
  return file < 0 ? `line ${line}` : element("a", { href: `#line-${file}-${line}` }, `line ${line}`);
}

/** @param {Node} content */
function copyable(content) {
  return element("div", { className: "copyable" }, content, element("button", { type: "button", className: "copy" }, "Copy"));
}

// A button copies the text before it. Where a browser keeps its clipboard closed, the text stays selected.
document.addEventListener("click", async ({ target }) => {
  if (!(target instanceof HTMLElement) || !target.matches(".copy") || !target.previousElementSibling) return;
  getSelection()?.selectAllChildren(target.previousElementSibling);
  try {
    await navigator.clipboard.writeText(target.previousElementSibling.textContent ?? "");
    target.textContent = "Copied";
  } catch {
    target.textContent = "Selected";
  }
  setTimeout(() => (target.textContent = "Copy"), 2000);
});
