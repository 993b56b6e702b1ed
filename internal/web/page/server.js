// @ts-check
// The program that judges. The scripts of this folder are joined into one module, after those of pagekit.

/**
 * @typedef {object} Agent
 * @property {string} name
 * @property {string} operator
 * @property {string} purpose
 * @property {string} user_agent empty for a name that exists only in robots.txt
 * @property {boolean} ignores_robots
 *
 * @typedef {object} Verdict
 * @property {string} agent
 * @property {boolean} allowed
 * @property {string} reason a clause that can follow "because"
 * @property {number} [line]
 * @property {string} [rule]
 *
 * @typedef {object} Finding
 * @property {"error" | "warning" | "note"} level
 * @property {string} message
 * @property {string} fix any lines after its first are for the file
 * @property {number} [line]
 * @property {number[]} [lines]
 * @property {string} [text]
 *
 * @typedef {object} Effect What one rule closes or opens.
 * @property {boolean} closes
 * @property {string} pattern
 * @property {number} line
 * @property {string[]} agents
 *
 * @typedef {object} Effects
 * @property {Effect[] | null} first
 * @property {number} more how many are left out
 * @property {string} problem why they are not known, or ""
 */

/** @type {Agent[]} */
const agents = JSON.parse(find(document, "#agents", HTMLElement).textContent ?? "");

/** The key is in the page's own address, and every request needs it. */
const KEY = location.search;

/** The program understood a request, and says why it cannot do it. */
class Refusal extends Error {}

/**
 * @param {string} path
 * @param {object} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
async function call(path, request, signal) {
  const kept = "Your text is kept.";
  const response = await fetch(path + KEY, { method: "POST", body: JSON.stringify(request), signal }).catch((error) => {
    throw signal?.aborted ? error : new Error(`mannerbot does not answer. ${kept} If you have closed it, start “mannerbot serve” again.`);
  });
  if (response.status === 403) throw new Error(`mannerbot has been started anew. ${kept} Go on at the address that it printed.`);
  if (!response.ok) throw new Refusal(await response.text());
  return response.json();
}

/**
 * @param {string} tone
 * @param {Child[]} children
 */
function notice(tone, ...children) {
  return element("div", { className: `notice ${tone}` }, ...children);
}

/** @param {unknown} error */
function drawError(error) {
  return notice("error", error instanceof Error ? error.message : String(error));
}

/**
 * Returns a function that runs the work, or if it is under way, runs it once more afterwards. So typing never piles up requests.
 * @param {() => Promise<void>} work
 */
function coalesced(work) {
  let [running, wanted] = [false, false];
  return async () => {
    wanted = true;
    if (running) return;
    for (running = true; wanted; ) {
      wanted = false;
      await work();
    }
    running = false;
  };
}
