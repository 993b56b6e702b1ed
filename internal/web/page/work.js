// @ts-check
// What the owner has done. Every change goes to the browser's storage at once, so that neither a reload nor a fault loses it.

/**
 * @typedef {object} Live A site's own robots.txt.
 * @property {number} status
 * @property {string} text
 * @property {string | null} body its bytes, in base64
 * @property {Finding[] | null} findings about how it was served
 * @property {number} readAt
 *
 * @typedef {object} Work
 * @property {string} site an origin, or "" for a pasted file
 * @property {Live | null} live
 * @property {string | null} edit null while the text is the live one
 * @property {string[]} undo the texts that buttons and switches have replaced since the last keystroke
 * @property {string} page
 * @property {string} bot
 * @property {boolean} owner
 */

const STORED = "work ";

/**
 * @param {string} site
 * @returns {Work}
 */
function storedWork(site) {
  const fresh = { site, live: null, edit: null, undo: [], page: "/", bot: "Mediapartners-Google", owner: false };
  return { ...fresh, ...JSON.parse(localStorage.getItem(STORED + site) ?? "{}") };
}

/** Returns the sites that are stored, with "" for a pasted file. */
function storedSites() {
  return Object.keys(localStorage).flatMap((key) => (key.startsWith(STORED) ? [key.slice(STORED.length)] : []));
}

function editedSites() {
  return storedSites().filter((site) => storedWork(site).edit !== null);
}

/** The storage is small, and a site's own file can be read again. */
function forgetUnedited() {
  for (const site of storedSites()) {
    const { edit, undo } = storedWork(site);
    if (edit === null && undo.length === 0) localStorage.removeItem(STORED + site);
  }
}

let work = storedWork("");

/** Set while the text is too large for the storage. */
let unstored = false;

function store() {
  sessionStorage.setItem("site", work.site);
  try {
    localStorage.setItem(STORED + work.site, JSON.stringify({ ...work, undo: work.undo.slice(-1) }));
    unstored = false;
  } catch {
    unstored = true;
  }
}

function currentText() {
  return work.edit ?? work.live?.text ?? "";
}

/** Returns the file as a request names it. An untouched one is judged by its bytes, whose encoding may be the mistake. */
function currentFile() {
  return { edit: work.edit, live: work.live && (work.live.body ?? "") };
}

addEventListener("beforeunload", (event) => unstored && event.preventDefault());
