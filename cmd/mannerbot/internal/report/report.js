// @ts-check
// The table of URLs. Only one page of rows is ever in the document, and a site's text enters it only as text.

/**
 * @typedef {object} Facts
 * @property {string} kind
 * @property {number} status zero if there was no answer
 * @property {boolean} ads
 * @property {string} notInspected why the content is unknown, or ""
 *
 * @typedef {object} View What some bots may do with each URL.
 * @property {string} states a key of STATES for each URL
 * @property {number[]} lines the deciding line of robots.txt for each URL, or zero
 * @property {number[]} changed the URLs that a draft opens or closes
 *
 * @typedef {object} Data The arrays from urls to facts have an element for each URL.
 * @property {string} home the origin of the URLs that are only a path
 * @property {string[]} urls
 * @property {string[]} titles
 * @property {number[]} folders a row of the map, or -1
 * @property {number[]} facts an index into kinds
 * @property {Facts[]} kinds
 * @property {View[]} views
 * @property {number[]} viewOf an index into views for each bot
 */

const PAGE_SIZE = 50;
/** @type {Record<string, string>} */
const STATES = { o: "open", n: "noindex", u: "unreachable", b: "closed", "?": "unknown" };

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the report has no #${id}`);
  return found;
}

/** @type {Data} */
const data = JSON.parse(byId("data", HTMLScriptElement).text);
const search = byId("search", HTMLInputElement);
const [bot, verdict, kind, folder] = ["bot", "verdict", "kind", "folder"].map((id) => byId(id, HTMLSelectElement));
const [previous, next] = ["previous", "next"].map((id) => byId(id, HTMLButtonElement));
const form = byId("filters", HTMLFormElement);

const searchable = data.urls.map((url, i) => `${absolute(url)} ${data.titles[i]}`.toLowerCase());
const changedIn = data.views.map((view) => new Set(view.changed));
/** @type {number[]} */
let matches = [];
let first = 0;

/** @param {string} url */
function absolute(url) {
  return url.startsWith("/") ? data.home + url : url;
}

function chosenView() {
  const index = data.viewOf[Number(bot.value)];
  return { view: data.views[index], changed: changedIn[index] };
}

/** @param {Facts} facts */
function isChosenKind(facts) {
  if (kind.value === "ads") return facts.ads;
  if (kind.value === "uninspected") return facts.notInspected !== "";
  return kind.value === "" || kind.value === facts.kind;
}

function filter() {
  const { view, changed } = chosenView();
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const kinds = data.kinds.map(isChosenKind);
  const states = verdict.value;
  const row = folder.value === "" ? null : Number(folder.value);
  matches = [];
  searchable.forEach((text, i) => {
    const hasVerdict = states === "changed" ? changed.has(i) : states === "" || states.includes(view.states[i]);
    if (hasVerdict && kinds[data.facts[i]] && (row === null || data.folders[i] === row) && words.every((word) => text.includes(word))) {
      matches.push(i);
    }
  });
  show(0);
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {(Node | string)[]} children
 */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @param {(string | false)[]} texts */
function asides(...texts) {
  return texts.flatMap((text) => (text ? [element("small", text)] : []));
}

/** @param {number} i */
function makeRow(i) {
  const { view, changed } = chosenView();
  const facts = data.kinds[data.facts[i]];
  const link = element("a", data.urls[i]);
  link.href = absolute(data.urls[i]);
  const state = element("span", STATES[view.states[i]]);
  state.className = `state ${STATES[view.states[i]]}`;
  return element(
    "tr",
    element("td", link, ...asides(data.titles[i], facts.notInspected && `Not inspected: ${facts.notInspected}`)),
    element("td", facts.status ? String(facts.status) : "none", ...asides(facts.kind !== "page" && facts.kind, facts.ads && "has ads")),
    element("td", state, ...asides(view.lines[i] > 0 && `line ${view.lines[i]}`, changed.has(i) && "changed by the draft")),
  );
}

/** @param {number} from the index among the matches of the first row to show */
function show(from) {
  first = from;
  const shown = matches.slice(first, first + PAGE_SIZE);
  const [start, end, total] = [first + 1, first + shown.length, matches.length].map((n) => n.toLocaleString("en"));
  byId("rows", HTMLTableSectionElement).replaceChildren(...shown.map(makeRow));
  byId("count", HTMLParagraphElement).textContent = shown.length > 0 ? `${start} to ${end} of ${total}` : "No URL matches.";
  // A button that was really disabled would drop the keyboard's focus.
  previous.ariaDisabled = String(first === 0);
  next.ariaDisabled = String(first + PAGE_SIZE >= matches.length);
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
previous.addEventListener("click", () => show(Math.max(0, first - PAGE_SIZE)));
next.addEventListener("click", () => first + PAGE_SIZE < matches.length && show(first + PAGE_SIZE));
byId("folders", HTMLElement).addEventListener("click", ({ target }) => {
  if (target instanceof HTMLElement && target.dataset.folder && target.dataset.bot) {
    form.reset();
    folder.value = target.dataset.folder;
    bot.value = target.dataset.bot;
    filter();
  }
});
filter();
