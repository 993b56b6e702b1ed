// @ts-check
// The parts that both pages are built of. A site's text enters the document only as text.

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
 * Replaces all that a selector's element holds.
 * @param {string} selector
 * @param {Child[]} children
 */
function fill(selector, ...children) {
  find(document, selector, HTMLElement).replaceChildren(...children.filter((child) => child !== false));
}

/**
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} type
 */
function find(parent, selector, type) {
  const found = parent.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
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

/** Matches words in a script that runs from right to left, with the spaces between them. */
const RIGHT_TO_LEFT = /([\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]+(?: +[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]+)*)/;

/**
 * Returns a sentence or a URL in which right-to-left words cannot reorder what stands around them.
 * @param {string} text
 */
function isolated(text) {
  return text.split(RIGHT_TO_LEFT).map((part, i) => (i % 2 ? element("bdi", {}, part) : part));
}

/** @type {Record<string, string>} */
const ANSWERS = { yes: "Yes.", no: "No.", "no ads": "No ads were found.", unknown: "Cannot tell." };

/**
 * @param {string} tone
 * @param {string} [text]
 */
function answer(tone, text = ANSWERS[tone]) {
  const made = element("p", { className: "answer" }, text);
  made.dataset.answer = tone;
  return made;
}

/** @param {Child[]} children */
function paragraph(...children) {
  return element("p", {}, ...children.map((child) => (typeof child === "string" ? isolated(child) : child)).flat());
}

/** @param {Child} child */
function aside(child) {
  return child !== false && child !== "" && element("small", {}, ...(typeof child === "string" ? isolated(child) : [child]));
}

/**
 * @param {string} label
 * @param {() => void} onclick
 */
function button(label, onclick) {
  return element("button", { type: "button", className: "small", onclick }, label);
}

/** @param {Node} content */
function copyable(content) {
  return element("div", { className: "copyable" }, content, element("button", { type: "button", className: "small copy" }, "Copy"));
}

/**
 * Copies a text, and says so on the button that asked. Where a browser keeps its clipboard closed, the text stays selected.
 * @param {HTMLElement} asker
 * @param {Element} source
 */
async function copy(asker, source) {
  const isField = source instanceof HTMLTextAreaElement;
  try {
    await navigator.clipboard.writeText(isField ? source.value : (source.textContent ?? ""));
    asker.textContent = "Copied";
  } catch {
    if (isField) source.select();
    else getSelection()?.selectAllChildren(source);
    asker.textContent = "Selected";
  }
  setTimeout(() => (asker.textContent = "Copy"), 2000);
}

document.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLElement && target.matches(".copy") && target.previousElementSibling) copy(target, target.previousElementSibling);
});

/**
 * @param {string} name
 * @param {string} type
 * @param {string[]} parts
 */
function download(name, type, parts) {
  element("a", { href: URL.createObjectURL(new Blob(parts, { type })), download: name }).click();
}
