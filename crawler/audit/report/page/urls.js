// @ts-check
// The table of URLs.

/** The states that the filter "open" stands for, as in the counts of the table of bots. */
const OPEN = ["open", "noindex", "unreachable"];

const draftChanges = data.views.map((view) => ({ gains: new Set(view.gains), loses: new Set(view.losses) }));

/** @param {string} name a select's */
function chosenIndex(name) {
  return find(document, `#urls [name=${name}]`, HTMLSelectElement).selectedIndex;
}

function chosenView() {
  const index = data.viewOf[chosenIndex("bot")];
  return { ...data.views[index], ...draftChanges[index] };
}

/**
 * @param {Facts} facts
 * @param {string} kind
 */
function isOfKind(facts, kind) {
  if (kind === "ads") return facts.ads;
  if (kind === "uninspected") return facts.kind === "page" && facts.notInspected !== "";
  return kind === "" || kind === facts.kind;
}

/**
 * @param {string} verdict
 * @returns {(i: number) => boolean}
 */
function verdictTest(verdict) {
  const view = chosenView();
  if (verdict === "") return () => true;
  if (verdict === "gains" || verdict === "loses") return (i) => view[verdict].has(i);
  const wanted = verdict === "open" ? OPEN : [verdict];
  return (i) => wanted.includes(data.states[view.states[i]]);
}

/** @param {Filters} filters */
function matchURLs({ q, verdict, kind }) {
  const words = wordsOf(q);
  const hasVerdict = verdictTest(verdict);
  const kinds = data.kinds.map((facts) => isOfKind(facts, kind));
  const folder = chosenIndex("folder") - 1;
  return [...data.facts.keys()].filter((i) => {
    const inFolder = folder < 0 || data.folders[i] === folder;
    return inFolder && kinds[data.facts[i]] && hasVerdict(i) && words.every((word) => searchableURLs()[i].includes(word));
  });
}

/** @param {number[]} indexes */
function makeURLRows(indexes) {
  const view = chosenView();
  return indexes.map((i) => {
    const facts = data.kinds[data.facts[i]];
    const state = data.states[view.states[i]];
    const why = facts.notInspected ? `Not inspected: ${facts.notInspected}` : facts.reason;
    const change = (view.gains.has(i) && "opened by the draft") || (view.loses.has(i) && "closed by the draft");
    return element(
      "tr",
      {},
      element("td", {}, linkToURL(i), aside(data.titles[i]), aside(why)),
      element("td", {}, String(facts.status || "none"), aside(facts.kind !== "page" && facts.kind), aside(facts.ads && "has ads")),
      element("td", {}, element("span", { className: `state ${state}` }, state), aside(linkToLine(view.places[i])), aside(change)),
    );
  });
}

const urlList = new List("urls", "URL", matchURLs, makeURLRows);
