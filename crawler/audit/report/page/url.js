// @ts-check
// The view of one URL.

const CANONICAL_MEANING = "A page's canonical URL is the address under which it asks to be listed.";

/** @type {Record<string, string>} */
const STATE_MEANINGS = {
  open: "robots.txt allows it.",
  noindex: "robots.txt allows it, but the page asks not to be indexed.",
  unreachable: "robots.txt allows it, but no link or sitemap leads the bot there.",
  closed: "robots.txt forbids it.",
  refused: "robots.txt allows it, but the server refused this bot.",
  failed: "robots.txt allows it, but the request ended in an error.",
  unknown: "The audit did not ask for it, could not read robots.txt, or was refused every time.",
};

/**
 * @param {string} className
 * @param {string} question
 * @param {Child[]} answer
 */
function card(className, question, ...answer) {
  return element("div", { className: `card ${className}` }, element("h3", { className: "question" }, question), ...answer);
}

/** @param {number} i */
function drawIndexable(i) {
  const { indexable, whyNot } = data.kinds[data.facts[i]];
  if (indexable === "") return false;
  const why = whyNot.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1)).replace(/([^.])$/, "$1.") || "Nothing that the audit read is in the way. Google still chooses what it lists.";
  return card("indexable", "Can Google index it, so that a search may list it?", answer(indexable), paragraph(why));
}

/** @param {number} i */
function drawFacts(i) {
  const facts = data.kinds[data.facts[i]];
  const canonical = data.canonicals[i];
  /** @type {[string, Child][]} */
  const rows = [
    ["Status", [facts.status || "none", facts.reason].filter(Boolean).join(": ")],
    ["Not inspected", facts.notInspected || false],
    ["Redirects to", i in data.redirects && linkToURL(data.redirects[i])],
    ["Canonical URL", canonical !== undefined && (canonical === i ? "itself" : linkToURL(canonical))],
    ["In a sitemap", facts.inSitemap ? "yes" : "no"],
    ["Ads", facts.ads && "It carries AdSense code."],
  ];
  const list = rows.flatMap(([name, value]) => (value === false ? [] : [element("dt", {}, name), element("dd", {}, value)]));
  return card("facts", "What did the audit find there?", element("dl", {}, ...list), canonical !== undefined && aside(CANONICAL_MEANING));
}

/**
 * Bots with the same verdict by the same line share a row. The smallest comes first, so that an exception is not buried.
 * @param {number} i
 */
function drawVerdicts(i) {
  /** @type {Map<string, {view: ReturnType<typeof viewAt>, labels: string[]}>} */
  const groups = new Map();
  for (const bot of data.bots) {
    const view = viewAt(bot.view);
    const key = [view.states[i], view.places[i], draftChange(view, i)].join();
    groups.set(key, { view, labels: [...(groups.get(key)?.labels ?? []), bot.label] });
  }
  const rows = [...groups.values()].sort((a, b) => a.labels.length - b.labels.length).map(({ view, labels }) => {
    const state = data.states[view.states[i]];
    const { file, line } = data.places[view.places[i]];
    const rule = element("code", {}, document.querySelector(`#line-${file}-${line} code`)?.textContent ?? "");
    const quote = line > 0 && element("p", { className: "quote" }, linkToLine(view.places[i]), rule);
    const verdict = element("td", {}, drawState(state), " ", STATE_MEANINGS[state], quote, aside(draftChange(view, i)));
    const names = labels.flatMap((label) => [", ", element("span", { className: "name" }, label)]).slice(1);
    return element("tr", {}, verdict, element("th", { scope: "row" }, ...names));
  });
  const table = element("table", { className: "verdicts ruled stacked" }, element("tbody", {}, ...rows));
  return card("wide", "Which bots may fetch it?", table, find(document, ".ignores", HTMLElement).cloneNode(true));
}

/** @param {number} i */
function drawFindingsOf(i) {
  const own = [...data.findings.keys()].filter((f) => expand(data.findings[f].faulty).includes(i));
  const others = [...data.findings.keys()].filter((f) => !own.includes(f) && expand(data.findings[f].leading).includes(i));
  const draw = (/** @type {number} */ f) => element("p", { className: "about" }, ...drawHeadline(data.findings[f]), linkToFinding(f, "Details"));
  const label = `It refers to URLs with ${counted(others.length, "finding")}`;
  return card(
    "wide",
    "What needs mending?",
    ...(own.length > 0 ? own.map(draw) : [element("p", {}, "No finding is about this URL itself.")]),
    others.length > 0 && lazyDetails(`refers ${i}`, [label], others.length <= 5, () => others.map(draw)),
  );
}

/** @param {number} i */
function drawInlinks(i) {
  const pages = expand(data.inlinks[i]);
  const list = listOfURLs(`inlinks ${i}`, pages, counted(pages.length, "page"), true);
  return card("wide inlinks", "What links to it?", list || element("p", {}, "No page that the audit read."));
}

const urlView = {
  id: "url",
  names: ["address"],

  /** @param {URLSearchParams} own */
  show(own) {
    const address = (own.get("address") ?? "").trim();
    const [i] = locate(address);
    if (i === undefined) {
      const search = element("a", { href: `#urls?${new URLSearchParams({ q: address })}` }, "Search the URLs for it.");
      fill("#url", element("h2", {}, ...isolated(address)), element("p", {}, "The audit did not come across this URL. ", search));
      return;
    }
    fill(
      "#url",
      element("h2", {}, ...isolated(data.urls[i])),
      data.titles[i] !== "" && element("p", { dir: "auto", textContent: data.titles[i] }),
      element("p", { className: "ways" }, element("a", { href: absolute(i) }, "Open it on the site")),
      element("div", { className: "tiles" }, drawIndexable(i), drawFacts(i), drawVerdicts(i), drawFindingsOf(i), drawInlinks(i)),
    );
  },
};
