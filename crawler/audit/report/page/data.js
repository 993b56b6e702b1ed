// @ts-check
// The audit's result, as data.go writes it. The scripts of this folder are joined into one module.

/**
 * @typedef {number[]} Runs Indexes into Data.urls, as pairs of a first index and a length.
 *
 * @typedef {object} Facts What many URLs have in common.
 * @property {string} kind
 * @property {number} status zero if there was no answer
 * @property {boolean} ads
 * @property {string} notInspected why the content is unknown, or ""
 * @property {string} reason why the request failed, or ""
 *
 * @typedef {object} Place A line of a robots.txt.
 * @property {number} file -1 if the report does not list it
 * @property {number} line zero for none
 *
 * @typedef {object} View What some bots may do with each URL.
 * @property {string} states a key of Data.states for each URL
 * @property {number[]} places an index into Data.places for each URL: the line that decides
 * @property {number[]} [gains] the URLs that a draft opens
 * @property {number[]} [losses] the URLs that a draft closes
 *
 * @typedef {object} Link
 * @property {number} url
 * @property {number} status zero if there was no answer
 * @property {number} reason an index into Data.texts, safe for a spreadsheet
 * @property {Runs} [pages]
 *
 * @typedef {object} Finding
 * @property {string} id
 * @property {string} level
 * @property {string} message
 * @property {number} place an index into Data.places
 * @property {number} quote this and the next three are indexes into Data.texts
 * @property {number} advice
 * @property {number} paste the lines of the fix that are meant to be copied
 * @property {number} bots
 * @property {Runs} [faulty]
 * @property {Runs} [leading] the URLs that lead to the faulty ones
 * @property {Link[]} [links]
 *
 * @typedef {object} Data The arrays from titles to facts have an element for each URL of the site.
 * @property {string} home the origin of the URLs that are only a path
 * @property {string[]} urls those of the site, then those that only a finding names
 * @property {string[]} titles
 * @property {number[]} folders a row of the map, or -1
 * @property {number[]} facts an index into kinds
 * @property {Facts[]} kinds
 * @property {Record<string, string>} states the word for each code
 * @property {View[]} views
 * @property {number[]} viewOf an index into views for each bot
 * @property {Place[]} places
 * @property {Finding[]} findings heaviest first
 * @property {Runs} [evidence] the pages behind the answer about AdSense
 * @property {string[]} texts
 */

/** @type {Data} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @param {number} i */
function absolute(i) {
  return data.urls[i].startsWith("/") ? data.home + data.urls[i] : data.urls[i];
}

/** @param {Runs} runs */
function expand(runs = []) {
  const indexes = [];
  for (let r = 0; r < runs.length; r += 2) {
    for (let n = 0; n < runs[r + 1]; n++) indexes.push(runs[r] + n);
  }
  return indexes;
}

/**
 * Returns the form in which texts are compared, so that "café", "CAFE" and "caf%C3%A9" find each other.
 * @param {string} text
 */
function fold(text) {
  const decode = (/** @type {string} */ escapes) =>
    new TextDecoder().decode(Uint8Array.from(escapes.slice(1).split("%"), (hex) => parseInt(hex, 16)));
  return text.replace(/(%[\da-f]{2})+/gi, decode).normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
}

/** @param {string} query */
function wordsOf(query) {
  return fold(query).split(/\s+/).filter(Boolean);
}

/** @type {string[] | undefined} */
let foldedURLs;

/** Returns each URL with its title, folded. The work waits for the first search. */
function searchableURLs() {
  foldedURLs ??= data.urls.map((_, i) => fold(`${absolute(i)} ${data.titles[i] ?? ""}`));
  return foldedURLs;
}
