// @ts-check
// The list of findings.

/** A finding's URLs enter the document this many at a time. */
const URLS_AT_ONCE = 500;

/** @type {string[] | undefined} */
let foldedFindings;

/**
 * Returns a test of whether a word is in a finding's own text, or in one of its URLs.
 * @param {string} word
 * @returns {(i: number) => boolean}
 */
function wordTest(word) {
  foldedFindings ??= data.findings.map((f) => fold([f.id, f.message, data.texts[f.quote], data.texts[f.bots]].join(" ")));
  const texts = foldedFindings;
  const inURL = searchableURLs().map((text) => text.includes(word));
  const inAny = (/** @type {Runs | undefined} */ runs) => expand(runs).some((url) => inURL[url]);
  return (i) => texts[i].includes(word) || inAny(data.findings[i].faulty) || inAny(data.findings[i].leading);
}

/** @param {Filters} filters */
function matchFindings({ text, level, finding, number }) {
  const tests = wordsOf(text).map(wordTest);
  return [...data.findings.keys()].filter((i) => {
    const f = data.findings[i];
    const chosen = (!level || f.level === level) && (!finding || f.id === finding) && (!number || Number(number) === i + 1);
    return chosen && tests.every((test) => test(i));
  });
}

/**
 * Returns a fold whose content is made when it is first opened.
 * @param {Child[]} summary
 * @param {boolean} open
 * @param {() => Child[]} makeContent
 */
function lazyDetails(summary, open, makeContent) {
  const details = element("details", { open }, element("summary", {}, ...summary));
  const fill = () => details.append(element("div", {}, ...makeContent()));
  if (open) fill();
  else details.addEventListener("toggle", fill, { once: true });
  return details;
}

/**
 * @param {number[]} urls
 * @param {string} label
 */
function listOfURLs(urls, label) {
  const makeContent = () => {
    const list = element("ol", {});
    const more = element("button", { type: "button", className: "more" });
    const showMore = () => {
      const next = urls.slice(list.childElementCount, list.childElementCount + URLS_AT_ONCE);
      list.append(...next.map((i) => element("li", {}, linkToURL(i))));
      more.textContent = `Show more (${comma(urls.length - list.childElementCount)} left)`;
      more.hidden = list.childElementCount === urls.length;
    };
    more.addEventListener("click", showMore);
    showMore();
    return [list, more];
  };
  return urls.length > 0 && lazyDetails([label], urls.length <= 5, makeContent);
}

/** @param {Finding} f */
function makeFindingContent(f) {
  const [quote, advice, paste, bots] = [f.quote, f.advice, f.paste, f.bots].map((i) => data.texts[i]);
  const [faulty, leading] = [expand(f.faulty), expand(f.leading)];
  const fix = element("span", {}, advice);
  return [
    quote !== "" && element("p", { className: "quote" }, linkToLine(f.place), element("code", {}, quote)),
    element("div", { className: "fix" }, element("b", {}, "Fix:"), paste ? fix : copyable(fix)),
    paste !== "" && copyable(element("pre", {}, paste)),
    listOfURLs(faulty, counted(faulty.length, "URL")),
    listOfURLs(leading, `Referred to by ${counted(leading.length, "URL")}`),
    bots !== "" && lazyDetails([counted(bots.split(", ").length, "bot")], false, () => [bots]),
  ];
}

/** @param {number[]} indexes */
function makeFindingRows(indexes) {
  return indexes.map((i) => {
    const f = data.findings[i];
    const { line } = data.places[f.place];
    const tag = element("code", {}, line > 0 ? `${f.id}, line ${line}` : f.id);
    const summary = [element("span", { className: `badge ${f.level}` }, f.level), " ", f.message, " ", tag];
    const row = lazyDetails(summary, indexes.length === 1, () => makeFindingContent(f));
    row.className = `card finding ${f.level}`;
    return row;
  });
}

/** Saves what "--format links" writes. */
function saveLinks() {
  const cell = (/** @type {string} */ text) => (/[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const urls = data.urls.map((_, i) => cell(URL.parse(absolute(i))?.href ?? ""));
  const parts = ["link,status,page,finding,reason\n"];
  for (const { id, links = [] } of data.findings) {
    for (const { url, status, reason, pages } of links) {
      parts.push(expand(pages).map((page) => `${urls[url]},${status || ""},${urls[page]},${id},${cell(data.texts[reason])}\n`).join(""));
    }
  }
  element("a", { href: URL.createObjectURL(new Blob(parts, { type: "text/csv" })), download: "links.csv" }).click();
}

const findingList = new List("findings", "finding", matchFindings, makeFindingRows);

const evidence = expand(data.evidence);
find(document, "#evidence", HTMLElement).append(listOfURLs(evidence, counted(evidence.length, "page")) || "");

document.getElementById("save-links")?.addEventListener("click", saveLinks);
find(document, "#unfold", HTMLButtonElement).addEventListener("click", () => {
  const rows = /** @type {HTMLDetailsElement[]} */ ([...document.querySelectorAll("#findings .finding")]);
  const open = rows.some((row) => !row.open);
  for (const row of rows) row.open = open;
});
