// @ts-check
// The URL's fragment is the only record of the view and its filters, as in #urls?bot=GPTBot&verdict=closed. So Back, a reload and a
// shared link all give the same view. A link with a "?" replaces the filters of the list that it leads to, and any other keeps them.

const summaryView = {
  id: "summary",
  /** @type {string[]} */
  names: [],
  show() {
    const evidence = expand(data.evidence);
    fill("#evidence", listOfURLs("evidence", evidence, counted(evidence.length, "page")));
  },
};

const lists = [findingList, urlList];

/** The views that a script draws. The others are in the document as they are. */
const drawnViews = [summaryView, urlView, ...lists];

/** These name one thing, so they are left behind with its view. */
const UNKEPT = ["address", "number"];

/** @param {string} hash */
function parseFragment(hash) {
  const [, target, query] = /^#?([^?]*)(\?.*)?$/.exec(hash) ?? [];
  return { target, parameters: new URLSearchParams(query), hasFilters: query !== undefined };
}

/**
 * Returns the present fragment with another target and, if there are any, other filters for the list of that name.
 * @param {string} target
 * @param {URLSearchParams} [filters]
 */
function fragmentFor(target, filters) {
  const replaced = [...UNKEPT, ...((filters && lists.find((list) => list.id === target)?.names) ?? [])];
  const kept = [...parseFragment(location.hash).parameters].filter(([name]) => !replaced.includes(name));
  const query = String(new URLSearchParams([...kept, ...(filters ?? [])]));
  return `#${target}${query && "?"}${query}`;
}

function showFragment() {
  const { target, parameters } = parseFragment(location.hash);
  const aim = document.getElementById(target);
  const section = aim?.closest("main > *") ?? find(document, "#summary", HTMLElement);
  for (const other of document.querySelectorAll("main > *")) other.toggleAttribute("hidden", other !== section);
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#${section.id === "url" ? "urls" : section.id}` ? "page" : null;
  }
  const view = drawnViews.find(({ id }) => id === section.id);
  view?.show(new URLSearchParams([...parameters].filter(([name]) => view.names.includes(name))));
  document.querySelector(".target")?.classList.remove("target");
  aim?.classList.add("target");
}

/** Scrolls to the target, and takes the focus along unless it is already there and in sight. */
function goToTarget() {
  const target = document.querySelector(".target");
  if (!(target instanceof HTMLElement)) return;
  if (target.matches("main > *")) scrollTo(0, 0);
  else target.scrollIntoView({ block: target.matches("tr") ? "center" : "start" });
  // The pager below the rows hands the focus to its twin above them.
  const below = document.activeElement?.closest(".below a");
  const twin = below && target.querySelector(below.matches(".next") ? ".next" : ".previous");
  if (twin instanceof HTMLElement) twin.focus();
  if (target.contains(document.activeElement) && document.activeElement?.checkVisibility()) return;
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

/** An entry of the history with a state has been seen before, and the browser restores its place. */
function arrive() {
  showFragment();
  if (history.state) return;
  history.replaceState({ folds }, "");
  goToTarget();
}

/** @param {string} fragment */
function go(fragment) {
  if (fragment !== location.hash) history.pushState({ folds }, "", fragment);
  showFragment();
  goToTarget();
}

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a[href^='#']");
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const { target, parameters, hasFilters } = parseFragment(link.hash);
  if (link.ariaDisabled !== "true") go(fragmentFor(target, hasFilters ? parameters : undefined));
});

for (const list of lists) {
  list.form.addEventListener("submit", (event) => event.preventDefault());
  list.form.addEventListener("input", ({ target }) => {
    // A series of changes to one control, such as the keys of a search, is one step for Back.
    const control = target instanceof Element && target.getAttribute("name");
    const record = history.state?.control === control ? "replaceState" : "pushState";
    history[record]({ control, folds }, "", fragmentFor(list.id, list.chosen()));
    showFragment();
  });
}

find(document, "#look-up form", HTMLFormElement).addEventListener("submit", (event) => {
  event.preventDefault();
  go(fragmentFor("url", new URLSearchParams({ address: find(document, "#look-up input", HTMLInputElement).value })));
});

addEventListener("beforeprint", () => {
  Object.assign(paper, { printing: true, rowsLeft: MOST_PRINTED, rowsCut: 0 });
  showFragment();
  const warning = `The printout stops at ${comma(MOST_PRINTED)} rows, and leaves out ${comma(paper.rowsCut)}. “Save as CSV” has them all.`;
  fill("#unprinted", paper.rowsCut > 0 && warning);
});
addEventListener("afterprint", () => {
  paper.printing = false;
  showFragment();
});

for (const sentence of document.querySelectorAll(".sentence, .listing code")) sentence.replaceChildren(...isolated(sentence.textContent ?? ""));
addEventListener("popstate", arrive);
arrive();
