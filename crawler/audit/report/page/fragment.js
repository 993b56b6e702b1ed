// @ts-check
// The URL's fragment is the only record of the filters, as in #urls?bot=GPTBot&verdict=closed. So Back, a reload and a shared
// link all give the same view. A link with a "?" replaces the filters of the list that it leads to, and any other keeps them.

const lists = [findingList, urlList];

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
  const replaced = (filters && lists.find((list) => list.id === target)?.names) ?? [];
  const kept = [...parseFragment(location.hash).parameters].filter(([name]) => !replaced.includes(name));
  const query = String(new URLSearchParams([...kept, ...(filters ?? [])]));
  return `#${target}${query && "?"}${query}`;
}

function showFragment() {
  const { target, parameters } = parseFragment(location.hash);
  for (const list of lists) list.show(parameters);
  document.querySelector(".target")?.classList.remove("target");
  document.getElementById(target)?.classList.add("target");
}

function goToTarget() {
  const target = document.querySelector(".target");
  if (!(target instanceof HTMLElement)) return;
  target.scrollIntoView({ block: target.matches("tr") ? "center" : "start" });
  if (target.contains(document.activeElement) && document.activeElement?.checkVisibility()) return;
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

/** An entry of the history with a state has been seen before, and the browser restores its place. */
function arrive() {
  showFragment();
  if (history.state) return;
  history.replaceState({}, "");
  goToTarget();
}

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a[href^='#']");
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.ariaDisabled === "true") return;
  const { target, parameters, hasFilters } = parseFragment(link.hash);
  history.pushState({}, "", fragmentFor(target, hasFilters ? parameters : undefined));
  showFragment();
  goToTarget();
});

for (const list of lists) {
  list.form.addEventListener("submit", (event) => event.preventDefault());
  list.form.addEventListener("input", ({ target }) => {
    // All the keys of one search are one step for Back.
    const typing = target instanceof HTMLInputElement && target.name;
    const record = typing && history.state?.typing === typing ? "replaceState" : "pushState";
    history[record]({ typing }, "", fragmentFor(list.id, list.chosen()));
    showFragment();
  });
}

addEventListener("popstate", arrive);
arrive();
