// @ts-check
// The links, folds and saved files that the views share.

/** A list of URLs enters the document this many at a time. */
const URLS_AT_ONCE = 500;

/** More rows than this would hang the browser, and fill 500 sheets. */
const MOST_PRINTED = 20_000;

/** While the view is being printed, every list is whole and unfolded, as far as the rows left allow. */
const paper = { printing: false, rowsLeft: 0, rowsCut: 0 };

/** @param {number[]} rows */
function printable(rows) {
  const kept = rows.slice(0, paper.rowsLeft);
  paper.rowsLeft -= kept.length;
  paper.rowsCut += rows.length - kept.length;
  return kept;
}

/**
 * Whether each fold that the reader has touched is open. The history keeps a copy, for the way back from another page.
 * @type {Record<string, boolean>}
 */
const folds = history.state?.folds ?? {};

/**
 * @param {string[]} keys
 * @param {boolean} open
 */
function rememberFolds(keys, open) {
  for (const key of keys) folds[key] = open;
  history.replaceState({ ...history.state, folds }, "");
}

/**
 * Returns a fold whose content is made when it is first opened.
 * @param {string} key names it in the whole report
 * @param {Child[]} summary
 * @param {boolean} openAtFirst
 * @param {() => Child[]} makeContent
 */
function lazyDetails(key, summary, openAtFirst, makeContent) {
  const details = element("details", { open: paper.printing || (folds[key] ?? openAtFirst) }, element("summary", {}, ...summary));
  details.dataset.key = key;
  const fillOnce = () => details.open && details.childElementCount === 1 && details.append(element("div", {}, ...makeContent()));
  fillOnce();
  if (paper.printing) return details;
  details.addEventListener("toggle", () => {
    fillOnce();
    if (details.open !== (folds[key] ?? openAtFirst)) rememberFolds([key], details.open);
  });
  return details;
}

/**
 * Returns a link to the report's own view of a URL, or else to the URL itself.
 * @param {number} i
 */
function linkToURL(i) {
  const href = i < data.facts.length ? `#url?${new URLSearchParams({ address: data.urls[i] })}` : absolute(i);
  return /^(#url\?|https?:)/.test(href) ? element("a", { href }, ...isolated(data.urls[i])) : data.urls[i];
}

/** @param {number} place */
function linkToLine(place) {
  const { file, line } = data.places[place];
  if (line === 0) return false;
  return file < 0 ? `line ${line}` : element("a", { href: `#line-${file}-${line}` }, `line ${line}`);
}

/**
 * @param {string} key
 * @param {number[]} urls
 * @param {string} label
 */
function listOfURLs(key, urls, label, openAtFirst = urls.length <= 5) {
  const makeContent = () => {
    const list = element("ol", {});
    const showMore = () => {
      const shown = list.childElementCount;
      for (const i of paper.printing ? printable(urls) : urls.slice(shown, shown + URLS_AT_ONCE)) list.append(element("li", {}, linkToURL(i)));
      more.textContent = `Show more (${comma(urls.length - list.childElementCount)} left)`;
      more.hidden = list.childElementCount === urls.length;
    };
    const more = button("", showMore);
    showMore();
    const save = button("Save as CSV", () => saveCSV("urls.csv", [["url"], ...urls.map((i) => [asSent(i)])]));
    return [list, urls.length > 5 && element("div", { className: "actions" }, more, save)];
  };
  return urls.length > 0 && lazyDetails(key, [label], openAtFirst, makeContent);
}

/** @type {string[]} */
const sentURLs = [];

/**
 * Returns a URL with its escapes, as the other formats write it.
 * @param {number | undefined} i
 */
function asSent(i) {
  return i === undefined ? "" : (sentURLs[i] ??= absolute(i).replace(/[^\0-\x7f]+/gu, encodeURIComponent));
}

/**
 * Saves rows in which no spreadsheet finds a formula, as plain.Cell does in Go.
 * @param {string} name
 * @param {Iterable<(string | number)[]>} rows
 */
function saveCSV(name, rows) {
  const cell = (/** @type {string | number} */ value) => {
    const text = String(value).replace(/(^|[;\t\n])(?=["\s\p{Cf}]*[=+\-@＝＋－＠])/gu, "$1'");
    return /[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  download(name, "text/csv", Array.from(rows, (row) => `${row.map(cell).join(",")}\n`));
}
