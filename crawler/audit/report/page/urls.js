// @ts-check
// The table of URLs.

/** The states that the filter "open" stands for, as in the counts of the table of bots. */
const OPEN = ["open", "noindex", "unreachable"];

const draftChanges = data.views.map((view) => ({ gains: new Set(view.gains), loses: new Set(view.losses) }));

/** @param {string} name a select's */
function chosenIndex(name) {
  return find(document, `#urls [name=${name}]`, HTMLSelectElement).selectedIndex;
}

function chosenBot() {
  return data.bots[Math.max(chosenIndex("bot"), 0)];
}

/** @param {number} index */
function viewAt(index) {
  return { ...data.views[index], ...draftChanges[index] };
}

/**
 * @param {ReturnType<typeof viewAt>} view
 * @param {number} i
 */
function draftChange(view, i) {
  return (view.gains.has(i) && "opened by the draft") || (view.loses.has(i) && "closed by the draft");
}

/**
 * @param {Facts} facts
 * @param {string} kind
 */
function isOfKind(facts, kind) {
  if (kind === "ads") return facts.ads;
  if (kind === "indexable") return facts.indexable === "yes";
  if (kind === "unindexable") return facts.indexable === "no";
  if (kind === "uninspected") return facts.kind === "page" && facts.notInspected !== "";
  return kind === "" || kind === facts.kind;
}

/**
 * @param {string} verdict
 * @returns {(i: number) => boolean}
 */
function verdictTest(verdict) {
  const view = viewAt(chosenBot().view);
  if (verdict === "") return () => true;
  if (verdict === "gains" || verdict === "loses") return (i) => view[verdict].has(i);
  const wanted = verdict === "open" ? OPEN : [verdict];
  return (i) => wanted.includes(data.states[view.states[i]]);
}

/** @param {Filters} filters */
function matchURLs({ q, verdict, kind }) {
  const words = search(q);
  const hasVerdict = verdictTest(verdict);
  const kinds = data.kinds.map((facts) => isOfKind(facts, kind));
  const folder = chosenIndex("folder") - 1;
  return [...data.facts.keys()].filter((i) => {
    const inFolder = folder < 0 || data.folders[i] === folder;
    return inFolder && kinds[data.facts[i]] && hasVerdict(i) && words.every(({ inURL }) => inURL[i]);
  });
}

/** @param {number} i */
function drawTitle(i) {
  return data.titles[i] !== "" && element("small", { dir: "auto", textContent: data.titles[i] });
}

/**
 * Returns where a URL sends a search engine instead, by a redirect or by its canonical URL.
 * @param {number} i
 */
function drawOnward(i) {
  const onward = data.redirects[i] ?? data.canonicals[i] ?? i;
  return onward !== i && element("small", {}, i in data.redirects ? "Redirects to " : "Its canonical URL is ", linkToURL(onward));
}

/** @param {string} state */
function drawState(state) {
  return element("span", { className: `state ${state}` }, state);
}

/** @param {number[]} indexes */
function drawURLs(indexes) {
  const view = viewAt(chosenBot().view);
  /** @type {(label: string, ...children: Child[]) => HTMLElement} */
  const cell = (label, ...children) => {
    const made = element("td", {}, ...children);
    made.dataset.label = label;
    return made;
  };
  return indexes.map((i) => {
    const facts = data.kinds[data.facts[i]];
    const why = facts.notInspected ? `Not inspected: ${facts.notInspected}` : facts.reason;
    const indexable = element("span", { className: "state" }, facts.indexable === "unknown" ? "cannot tell" : facts.indexable);
    indexable.dataset.answer = facts.indexable;
    return element(
      "tr",
      {},
      element("td", {}, linkToURL(i), drawTitle(i), drawOnward(i), aside(why)),
      cell("Answer", String(facts.status || "none"), aside(facts.kind !== "page" && facts.kind), aside(facts.ads && "has ads")),
      cell("Verdict", drawState(data.states[view.states[i]]), aside(linkToLine(view.places[i])), aside(draftChange(view, i))),
      facts.indexable ? cell("Google can index it", indexable, aside(facts.whyNot)) : element("td", {}),
    );
  });
}

/** @param {number[]} indexes */
function* tabulateURLs(indexes) {
  const bot = chosenBot();
  const view = viewAt(bot.view);
  yield ["url", "title", "kind", "status", "bot", "verdict", "line", "draft", "indexable", "why_not", "canonical", "redirects_to", "inlinks"];
  for (const i of indexes) {
    const { kind, status, indexable, whyNot } = data.kinds[data.facts[i]];
    const verdict = [bot.label, data.states[view.states[i]], data.places[view.places[i]].line || "", draftChange(view, i) || ""];
    const links = [asSent(data.canonicals[i]), asSent(data.redirects[i]), expand(data.inlinks[i]).length];
    yield [asSent(i), data.titles[i], kind, status || "", ...verdict, indexable, whyNot, ...links];
  }
}

const urlList = new List("urls", { noun: "URL", match: matchURLs, draw: drawURLs, tabulate: tabulateURLs });
