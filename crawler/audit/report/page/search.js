// @ts-check
// How typed words and pasted URLs find the site's URLs.

/** Matches a parameter that only tells where a visitor came from. */
const TRACKING = /^(utm_\w*|\w*clid|[gw]braid|gad_\w+|srsltid|mc_[ce]id|igshid|_ga|_gl|_hs\w+|mkt_tok)(=|$)/i;

/** @param {string} text */
function decoded(text) {
  const decode = (/** @type {string} */ escapes) =>
    new TextDecoder().decode(Uint8Array.from(escapes.slice(1).split("%"), (hex) => parseInt(hex, 16)));
  return text.replace(/(%[\da-f]{2})+/gi, decode);
}

/**
 * Returns the form in which texts are compared, so that "café", "CAFE" and "caf%C3%A9" find each other.
 * @param {string} text
 */
function fold(text) {
  return decoded(text).normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
}

/** @type {string[] | undefined} */
let foldedURLs;

/** Returns each URL with its title, folded. The work waits for the first search. */
function searchableURLs() {
  foldedURLs ??= data.urls.map((_, i) => fold(`${absolute(i)} ${data.titles[i] ?? ""}`));
  return foldedURLs;
}

/**
 * Returns a URL without what a pasted one often adds or lacks: a scheme, "www.", a final slash, tracking and a fragment.
 * @param {string} url
 */
function bare(url) {
  const [, address, query] = /^(?:https?:\/\/)?(?:www\.)?([^?#]*)\??([^#]*)/i.exec(url) ?? [];
  return `${decoded(address).replace(/\/$/, "")}?${decoded(query.split("&").filter((part) => !TRACKING.test(part)).join("&"))}`;
}

/**
 * Returns the site's URLs that an address may mean. If one is spelt just so, it is the only one.
 * @param {string} address a URL or a path
 */
function locate(address) {
  const url = (address.startsWith("/") ? data.home : "") + address.replace(/#.*/, "");
  const all = [...data.facts.keys()];
  const exact = all.find((i) => absolute(i) === url);
  if (exact !== undefined) return [exact];
  const wanted = bare(url);
  const alike = /[/.]/.test(url) ? all.filter((i) => bare(absolute(i)) === wanted) : [];
  const same = alike.filter((i) => decoded(absolute(i)) === decoded(url));
  return same.length > 0 ? same : alike;
}

/**
 * Returns each word of a query, folded, with the URLs that it finds: those that contain it, and those that it is the address of.
 * @param {string} query
 */
function search(query) {
  return query.split(/\s+/).filter(Boolean).map((typed) => {
    const word = fold(typed);
    const inURL = searchableURLs().map((text) => text.includes(word));
    if (/[/.]/.test(typed)) for (const i of locate(typed)) inURL[i] = true;
    return { word, inURL };
  });
}
