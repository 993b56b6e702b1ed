// @ts-check
// The audit's result, as data.go writes it. The scripts of this folder are joined into one module.

/**
 * @typedef {string | null} Runs Indexes into Data.urls, which expand reads.
 *
 * @typedef {object} Facts What many URLs have in common.
 * @property {string} kind
 * @property {number} status zero if there was no answer
 * @property {boolean} ads
 * @property {string} notInspected why the content is unknown, or ""
 * @property {string} reason why the request failed, or ""
 * @property {"yes" | "no" | "unknown" | ""} indexable empty for a sitemap or a resource
 * @property {string} whyNot
 * @property {boolean} inSitemap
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
 * @property {string} baseline "new", "known" or "fixed", or "" if the audit had no baseline
 * @property {string} message
 * @property {number} place an index into Data.places
 * @property {number} quote this and the next three are indexes into Data.texts
 * @property {number} advice
 * @property {number} paste the lines of the fix that are meant to be copied
 * @property {number} bots
 * @property {Runs} [faulty]
 * @property {Runs} [leading] the URLs that lead to the faulty ones
 * @property {Runs} [new] those that the baseline lacks, if it has the rest
 * @property {Link[]} [links]
 *
 * @typedef {object} Data The arrays from titles to inlinks have an element for each URL of the site.
 * @property {string} home the origin of the URLs that are only a path
 * @property {string[]} urls those of the site, then those that only a finding names
 * @property {string[]} titles
 * @property {number[]} folders an index into the folders of the filter
 * @property {number[]} facts an index into kinds
 * @property {Runs[]} inlinks the pages that link to it
 * @property {Record<number, number>} canonicals for the URLs that name one
 * @property {Record<number, number>} redirects where each leads
 * @property {Facts[]} kinds
 * @property {Record<string, string>} states the word for each code
 * @property {View[]} views
 * @property {{label: string, view: number}[]} bots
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

/**
 * Reads what runsOf in data.go writes.
 * @param {Runs} [runs]
 */
function expand(runs) {
  const bytes = atob(runs ?? "");
  let at = 0;
  const readNumber = () => {
    let number = 0;
    for (let shift = 0, byte = 128; byte > 127; shift += 7) {
      byte = bytes.charCodeAt(at++);
      number |= (byte & 127) << shift;
    }
    return (number >>> 1) ^ -(number & 1);
  };
  const indexes = [];
  for (let next = 0; at < bytes.length; ) {
    const head = readNumber();
    next += head >> 1;
    for (let length = head & 1 ? readNumber() : 1; length > 0; length--) indexes.push(next++);
  }
  return indexes;
}
