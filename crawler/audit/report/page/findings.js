// @ts-check
// The list of findings.

/** @type {string[] | undefined} */
let foldedFindings;

/**
 * Returns a test of whether a word is in a finding's own text, or finds one of its URLs.
 * @param {{word: string, inURL: boolean[]}} found
 * @returns {(i: number) => boolean}
 */
function wordTest({ word, inURL }) {
  foldedFindings ??= data.findings.map((f) => fold([f.id, f.message, data.texts[f.quote], data.texts[f.bots]].join(" ")));
  const texts = foldedFindings;
  const inAny = (/** @type {Runs | undefined} */ runs) => expand(runs).some((url) => inURL[url]);
  return (i) => texts[i].includes(word) || inAny(data.findings[i].faulty) || inAny(data.findings[i].leading);
}

/** @param {Filters} filters */
function matchFindings({ text, level, finding, baseline, number }) {
  const tests = search(text).map(wordTest);
  return [...data.findings.keys()].filter((i) => {
    const f = data.findings[i];
    // The counts of levels leave out what is fixed.
    const hasLevel = !level || (f.level === level && (f.baseline !== "fixed" || baseline === "fixed"));
    const chosen = (!finding || f.id === finding) && (!baseline || f.baseline === baseline) && (!number || Number(number) === i + 1);
    return hasLevel && chosen && tests.every((test) => test(i));
  });
}

/** @param {number} i */
function drawFindingContent(i) {
  const f = data.findings[i];
  const [quote, advice, paste, bots] = [f.quote, f.advice, f.paste, f.bots].map((text) => data.texts[text]);
  const [fresh, faulty, leading] = [f.new, f.faulty, f.leading].map(expand);
  return [
    quote !== "" && element("p", { className: "quote" }, linkToLine(f.place), element("code", {}, ...isolated(quote))),
    advice !== "" && element("p", { className: "fix" }, element("b", {}, "Fix: "), ...isolated(advice)),
    paste !== "" && copyable(element("pre", {}, paste)),
    listOfURLs(`new ${i}`, fresh, counted(fresh.length, "new URL")),
    listOfURLs(`faulty ${i}`, faulty, counted(faulty.length, "URL")),
    listOfURLs(`leading ${i}`, leading, `Referred to by ${counted(leading.length, "URL")}`),
    bots !== "" && lazyDetails(`bots ${i}`, [counted(bots.split(", ").length, "bot")], false, () => [bots]),
  ];
}

/** @param {Finding} f */
function drawHeadline(f) {
  const badges = [f.level, f.baseline].filter(Boolean).flatMap((word) => [element("span", { className: `badge ${word}` }, word), " "]);
  return [...badges, ...isolated(f.message), " "];
}

/**
 * @param {number} i
 * @param {string} label
 */
function linkToFinding(i, label) {
  return element("a", { href: `#findings?number=${i + 1}`, className: "name", ariaLabel: `${label}: finding ${i + 1}` }, label);
}

/** @param {number[]} indexes */
function drawFindings(indexes) {
  const alone = indexes.length === 1;
  return indexes.map((i) => {
    const f = data.findings[i];
    const { line } = data.places[f.place];
    const summary = [...drawHeadline(f), element("code", {}, line > 0 ? `${f.id}, line ${line}` : f.id)];
    const link = element("p", { className: "ways" }, linkToFinding(i, "Link to this finding"));
    const row = lazyDetails(`${alone ? "only" : "finding"} ${i}`, summary, alone, () => [...drawFindingContent(i), link]);
    row.className = `card finding ${f.baseline === "fixed" ? "fixed" : f.level}`;
    return row;
  });
}

/**
 * Gives a row for each URL of each finding.
 * @param {number[]} indexes
 */
function* tabulateFindings(indexes) {
  yield ["finding", "level", "baseline", "message", "line", "fix", "url", "role"];
  for (const f of indexes.map((i) => data.findings[i])) {
    const fix = `${data.texts[f.advice]}\n${data.texts[f.paste]}`.trim();
    const start = [f.id, f.level, f.baseline, f.message, data.places[f.place].line || "", fix];
    for (const url of expand(f.faulty)) yield [...start, asSent(url), "at fault"];
    for (const url of expand(f.leading)) yield [...start, asSent(url), "refers to it"];
    if (!f.faulty && !f.leading) yield [...start, "", ""];
  }
}

/**
 * Gives the rows that the format "links" has for these findings.
 * @param {number[]} indexes
 */
function* tabulateLinks(indexes) {
  yield ["link", "status", "page", "finding", "reason"];
  for (const { id, links = [] } of indexes.map((i) => data.findings[i])) {
    for (const { url, status, reason, pages } of links) {
      for (const page of expand(pages)) yield [asSent(url), status || "", asSent(page), id, data.texts[reason]];
    }
  }
}

const findingList = new List("findings", { noun: "finding", match: matchFindings, draw: drawFindings, tabulate: tabulateFindings });

document.getElementById("save-links")?.addEventListener("click", () => saveCSV("links.csv", tabulateLinks(findingList.matches)));
find(document, "#unfold", HTMLButtonElement).addEventListener("click", () => {
  const rows = /** @type {HTMLDetailsElement[]} */ ([...document.querySelectorAll("#findings .finding")]);
  const open = rows.some((row) => !row.open);
  rememberFolds(rows.map((row) => row.dataset.key ?? ""), open);
  for (const row of rows) row.open = open;
});
