// @ts-check
// The answers about one page and about the file's mistakes.

/**
 * @typedef {object} Judgement
 * @property {Finding[] | null} findings
 * @property {boolean} mendable
 * @property {string} page as it was understood
 * @property {string} problem why the page cannot be judged, or ""
 * @property {Verdict[] | null} verdicts on the page, in the order of agents
 * @property {Verdict[] | null} live the same by the site's own file, if there is an edit
 * @property {Verdict[]} home on the home page
 */

const LEVELS = { error: "mistake", warning: "likely mistake", note: "good to know" };
const GROUP_MEANING = "A group is the rules below a bot's name, or below * for all the rest.";
const FINDINGS_AT_ONCE = 30;

const botSelect = find(document, "#bot", HTMLSelectElement);

/** @type {Judgement | undefined} */
let judgement;

/** @param {string[]} names */
function series(names) {
  const shown = names.length > 7 ? [...names.slice(0, 5), counted(names.length - 5, "other bot")] : names;
  return new Intl.ListFormat("en-GB").format(shown.map((name) => (name === "*" ? "any bot that the file does not name" : name)));
}

function chosenIndex() {
  return agents.findIndex((agent) => agent.name === work.bot);
}

/** Returns the name that the owner knows the bot by. */
function chosenName() {
  return botSelect.selectedOptions[0].text.replace(/ \(.*/, "");
}

/** Reports whether there is no file yet, as against one that is known to be empty. */
function lacksFile() {
  return work.live === null && work.edit === null;
}

/** @param {Judgement} judged */
function drawVerdict({ page, problem, verdicts, live }) {
  if (lacksFile()) return [answer("unknown", "There is no file yet."), paragraph("Paste your robots.txt into the editor, or press Check above.")];
  if (!verdicts) return [answer("unknown"), paragraph(problem)];
  const [agent, verdict, now] = [agents[chosenIndex()], verdicts[chosenIndex()], live?.[chosenIndex()]];
  const [name, place] = [chosenName(), page === "/" ? "home page" : `page ${page}`];
  const pattern = verdict.rule?.replace(/^.*?:\s*/, "") ?? "/";
  const opener = pattern === "/" ? button(`Let ${name} in`, () => letIn("")) : button(`Open ${pattern} to ${name}`, () => letIn(pattern));
  opener.className = "primary";
  return [
    answer(verdict.allowed ? "yes" : "no", verdict.allowed ? `Yes, ${name} may read it.` : `No, ${name} may not read it.`),
    paragraph(`${now ? "With your edit, the" : "The"} ${place} is ${verdict.allowed ? "open" : "closed"} to it, because ${verdict.reason}.`),
    element("p", { className: "muted" }, name !== agent.name && `${agent.name} is the bot of ${name}. `, verdict.reason.includes("group") && GROUP_MEANING),
    drawQuote(verdict.line, verdict.rule),
    !verdict.allowed && element("p", { className: "actions" }, opener),
    !!now && now.allowed !== verdict.allowed &&
      notice("warning", `On your site it is still ${now.allowed ? "open" : "closed"}, until you put the edited file there.`),
  ];
}

/** @param {Verdict[]} verdicts */
function showOthers(verdicts) {
  for (const details of document.querySelectorAll("#others details")) {
    const members = [...agents.keys()].filter((i) => agents[i].purpose === details.getAttribute("data-purpose"));
    const allowed = members.filter((i) => verdicts[i].allowed).length;
    const [tone, count] = allowed === members.length ? ["open", "all"] : allowed === 0 ? ["closed", "none"] : ["mixed", `${allowed} of ${members.length}`];
    Object.assign(find(details, ".state", HTMLElement), { className: `state ${tone}`, textContent: `${count} may` });
    const rows = members.map((i) => {
      const state = element("span", { className: `state ${verdicts[i].allowed ? "open" : "closed"}` }, verdicts[i].allowed ? "may" : "may not");
      return element("li", {}, state, ` ${agents[i].name} (${agents[i].operator})`, aside(`Because ${verdicts[i].reason}.`));
    });
    find(details, "ul", HTMLElement).replaceChildren(...rows);
  }
}

/** Returns the findings, gravest first. Those about how the site serves its file hold whatever the edit. */
function allFindings() {
  const rank = (/** @type {Finding} */ f) => Object.keys(LEVELS).indexOf(f.level);
  return [...(work.live?.findings ?? []), ...(judgement?.findings ?? [])].sort((f, g) => rank(f) - rank(g));
}

/** @param {Finding} f */
function linesOf(f) {
  return f.lines ?? (f.line ? [f.line] : []);
}

/**
 * @param {Finding} f
 * @param {boolean} quoted
 */
function drawFinding(f, quoted) {
  const [advice, ...paste] = f.fix.split("\n");
  return element(
    "div",
    { className: "mistake" },
    paragraph(element("span", { className: `badge ${f.level}` }, LEVELS[f.level]), ` ${f.message}`),
    quoted && drawQuote(f.line, f.text),
    paragraph(element("b", {}, "Fix: "), advice),
    paste.length > 0 && copyable(element("pre", {}, paste.join("\n"))),
  );
}

function showFindings(most = FINDINGS_AT_ONCE) {
  const findings = lacksFile() ? [] : allFindings();
  const grave = findings.filter((f) => f.level !== "note");
  const sure = grave.some((f) => f.level === "error");
  let headline = answer("yes", "No, none was found.");
  if (grave.length > 0) headline = answer(sure ? "no" : "partly", `${sure ? "Yes" : "Perhaps"}, ${counted(grave.length, "thing")} to look at.`);
  fill("#mistakes-answer", lacksFile() ? answer("unknown", "There is no file yet.") : headline);
  fill("#mistake-count", grave.length > 0 && element("span", { className: `badge ${sure ? "error" : "warning"}` }, comma(grave.length)));
  find(document, "#mendable", HTMLElement).hidden = !judgement?.mendable;
  const more = findings.length > most && button(`Show more (${comma(findings.length - most)} left)`, () => showFindings(most * 3));
  fill("#findings", ...findings.slice(0, most).map((f) => drawFinding(f, true)), more);
}

/** A remark has little room, so the findings of the line with the caret are also shown whole. */
function showFindingsAtCaret() {
  const line = caretLine();
  fill("#at-caret", ...allFindings().filter((f) => linesOf(f).includes(line)).slice(0, 3).map((f) => drawFinding(f, false)));
}

function showRemarks() {
  remarks = new Map();
  const verdict = judgement?.verdicts?.[chosenIndex()];
  for (const f of allFindings().reverse()) {
    for (const line of linesOf(f)) remarks.set(line, { tone: f.level, text: f.message });
  }
  if (verdict?.line && (remarks.get(verdict.line)?.tone ?? "note") === "note") {
    const [tone, verb] = verdict.allowed ? ["open", "opens"] : ["closed", "closes"];
    remarks.set(verdict.line, { tone, text: `This ${verb} the page to ${chosenName()}.` });
  }
  drawLines();
}

/** @param {Judgement} judged */
function showJudgement(judged) {
  judgement = judged;
  fill("#verdict", ...drawVerdict(judged));
  find(document, "#others", HTMLElement).hidden = !judged.verdicts || lacksFile();
  if (judged.verdicts) showOthers(judged.verdicts);
  showFindings();
  showRemarks();
  if (document.activeElement === textarea) showFindingsAtCaret();
}

/**
 * A yes for one page must not pass for a yes for the site.
 * @param {Effects} closed all that is closed to the chosen bot
 */
function showElsewhere({ first, more, problem }) {
  const verdict = judgement?.verdicts?.[chosenIndex()];
  const others = (first ?? []).filter((effect) => effect.line !== verdict?.line);
  if (lacksFile() || !verdict || (first && others.length === 0)) return fill("#elsewhere");
  if (!first) return fill("#elsewhere", element("p", { className: "muted" }, problem || `The file closes no page at all to ${chosenName()}.`));
  const lead = paragraph(element("b", {}, `${verdict.allowed ? "But the file" : "The file also"} closes other addresses to ${chosenName()}:`));
  const rules = others.map((effect) => drawQuote(effect.line, `Disallow: ${effect.pattern}`));
  fill("#elsewhere", notice("warning", lead, ...rules, more > 0 && paragraph(`And ${counted(more, "more rule")}.`)));
}

/** @param {Effects} effects */
function drawEffects({ first, more, problem }) {
  const rows = (first ?? []).map(({ closes, pattern, agents: names }) =>
    paragraph(
      element("span", { className: `state ${closes ? "closed" : "open"}` }, closes ? "Closes" : "Opens"),
      " ",
      pattern === "/" ? "the site" : element("code", {}, pattern),
      ` to ${series(names)}.`,
    ),
  );
  return [...rows, more > 0 && paragraph(`And ${counted(more, "more change")}.`), !first && paragraph(problem || "No page changes for any bot.")];
}

document.addEventListener("selectionchange", () => document.activeElement === textarea && showFindingsAtCaret());
