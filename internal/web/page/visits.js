// @ts-check
// The questions that take a visit to the site: how the server treats a bot, and the audit.

/**
 * @typedef {object} Audit
 * @property {"" | "running" | "stopping" | "done" | "failed"} state empty if there has been none
 * @property {string} site
 * @property {boolean} byDraft
 * @property {number} visited
 * @property {number} expected grows as links are found
 * @property {string} waiting why nothing is being requested, or ""
 * @property {boolean} stopped
 * @property {string} problem
 * @property {string} answer about AdSense
 * @property {string} reason
 * @property {number} toMend errors and warnings
 */

const askButton = find(document, "#ask", HTMLButtonElement);
const auditForm = find(document, "#audit-form", HTMLFormElement);
const ownerBoxes = /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll(".owner")]);

function showServerQuestion() {
  const verdict = (judgement?.live ?? judgement?.verdicts)?.[chosenIndex()];
  find(document, "#server", HTMLElement).hidden = !work.live || !verdict?.allowed || agents[chosenIndex()].user_agent === "";
  askButton.textContent = `Ask as ${chosenName()}`;
  askButton.disabled = !work.owner;
  for (const box of ownerBoxes) box.checked = work.owner;
}

/** @param {Verdict & {status?: number, location?: string, noindex?: boolean, page_reason?: string, stand_in?: string}} reply */
function drawServerAnswer({ agent, allowed, reason, status = 0, location, noindex, page_reason, stand_in }) {
  if (status === 0) return [answer("unknown"), paragraph(`The page was not read, because ${allowed ? page_reason : reason}.`)];
  const refused = status === 401 || status === 403;
  let headline = answer("no", "No, the page fails.");
  if (stand_in) headline = answer("no", `No, it sent ${stand_in} in place of the page.`);
  else if (status < 300) headline = answer("yes", "Yes, it served the page.");
  else if (status < 400) headline = answer("partly", "It sends the bot to another address.");
  else if (refused) headline = answer("no", "No, it refused that name.");
  return [
    headline,
    paragraph(`Asked as ${agent}, it answered with status ${status}${location ? `, and pointed to ${location}` : ""}.`),
    !!noindex && paragraph("The page says “noindex”, which asks search engines not to list it."),
    (refused || !!stand_in) && paragraph("Look at your firewall or security plugin. Some refuse only impostors like this test, and let the real bot in."),
  ];
}

askButton.onclick = async () => {
  const question = () => JSON.stringify([work.site, work.page, work.bot]);
  const asked = question();
  fill("#server-answer", element("progress", { ariaLabel: "Asking the server" }));
  const reply = await call("/ask", { site: work.site, page: work.page, bot: work.bot, owner: work.owner }).then(drawServerAnswer, (error) => [drawError(error)]);
  if (question() === asked) fill("#server-answer", ...reply);
};

for (const box of ownerBoxes) {
  box.onchange = () => {
    work.owner = box.checked;
    store();
    showServerQuestion();
  };
}

const auditBar = element("progress", { ariaLabel: "Pages visited" });
const auditCount = element("p", {});
const stopButton = element("button", { type: "button", onclick: () => followAudit("/audit/stop") }, "Stop, and report on these pages");

/** @param {Audit} audit */
function drawOutcome(audit) {
  if (audit.state === "failed") return [answer("unknown", "The audit failed."), paragraph(audit.problem)];
  const report = element("a", { className: "button primary", href: `/report${KEY}`, target: "_blank" }, "Open the report");
  const extent = `The audit of ${audit.site} ${audit.stopped ? "was stopped after" : "looked at"} ${counted(audit.visited, "URL")}`;
  return [
    answer(audit.answer),
    paragraph(audit.byDraft && "This is by your edit, not by the file on your site. ", audit.reason),
    paragraph(`${extent}, and found ${audit.toMend > 0 ? counted(audit.toMend, "thing") : "nothing"} to mend.`),
    audit.problem !== "" && notice("warning", audit.problem),
    element("p", { className: "actions" }, report, element("a", { className: "button", href: report.href, download: "report.html" }, "Save it")),
  ];
}

/** @param {Audit} audit */
function showAudit(audit) {
  const panel = find(document, "#audit", HTMLElement);
  const [running, hadFocus] = [audit.state === "running" || audit.state === "stopping", panel.contains(document.activeElement)];
  auditForm.hidden = running || !work.site;
  if (running) {
    Object.assign(auditBar, { max: Math.max(audit.expected, 1), value: audit.visited });
    auditCount.textContent = `${audit.site}: ${comma(audit.visited)} of about ${counted(audit.expected, "URL")}. ${audit.waiting}`;
    stopButton.ariaDisabled = String(audit.state === "stopping");
    if (auditBar.isConnected) return;
    fill("#audit-state", answer("unknown", "Finding out…"), auditBar, auditCount, element("p", { className: "actions" }, stopButton));
  } else if (audit.state !== "" && audit.site === work.site) {
    fill("#audit-news", auditBar.isConnected && "The audit has ended.");
    fill("#audit-state", ...drawOutcome(audit));
  } else {
    fill("#audit-state", !work.site && paragraph("To find out, type your site's address at the top of this page."));
  }
  const next = panel.querySelector("#audit-state :is(a, button)");
  if (hadFocus && next instanceof HTMLElement) next.focus();
}

let auditTimer = 0;

/** Starts, stops or looks at the audit, and keeps looking while it runs. It runs in the program, so a reload does not end it. */
async function followAudit(path = "/audit/state", request = {}) {
  try {
    /** @type {Audit} */
    const audit = await call(path, request);
    showAudit(audit);
    clearTimeout(auditTimer);
    if (audit.state === "running" || audit.state === "stopping") auditTimer = setTimeout(followAudit, 500);
  } catch (error) {
    fill("#audit-state", drawError(error));
    auditForm.hidden = !work.site;
  }
}

auditForm.onsubmit = (event) => {
  event.preventDefault();
  const draft = find(document, "#by-draft input", HTMLInputElement).checked ? work.edit : null;
  fill("#audit-state", element("progress", { ariaLabel: "Starting the audit" }));
  followAudit("/audit/start", { site: work.site, owner: work.owner, draft, maxPages: Number(find(document, "#max-pages", HTMLSelectElement).value) });
};
