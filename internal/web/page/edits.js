// @ts-check
// All that changes the text: typing, the switches and the buttons. Each change is stored, and then judged.

/**
 * The last switch that was used and the text that it gave, so that flipping it back restores the file to the letter.
 * @type {{who: string, allow: boolean, text: string} | undefined}
 */
let lastSwitch;

const judge = coalesced(async () => {
  try {
    showJudgement(await call("/judge", { ...currentFile(), site: work.site, page: work.page }));
    showSwitches();
    showServerQuestion();
    showTrouble(false);
    compare();
  } catch (error) {
    showTrouble(drawError(error));
  }
});

/** @type {{request: string, reply: {closed: Effects, changes: Effects, purposes: Record<string, Effects>}} | undefined} */
let compared;

/** Comparing whole files can take seconds, so it does not hold up the verdicts, and is not done again for another page. */
const compare = coalesced(async () => {
  try {
    const request = { ...currentFile(), bot: work.bot };
    if (compared?.request !== JSON.stringify(request)) compared = { request: JSON.stringify(request), reply: await call("/compare", request) };
    const { closed, changes, purposes } = compared.reply;
    showElsewhere(closed);
    for (const [who, effects] of Object.entries(purposes)) showStillClosed(who, effects);
    fill("#changes div", ...drawEffects(changes));
  } catch (error) {
    showTrouble(drawError(error));
  }
});

/** @param {HTMLElement | false} error the answers on show are out of date if there is one */
function showTrouble(error) {
  document.body.classList.toggle("stale", error !== false);
  if (error) error.append(" ", button("Try again", judge));
  fill("#trouble", error, unstored && notice("error", "The browser has no room to keep this text. Save it before you leave the page."));
}

function showFile() {
  const { site, live, edit, undo } = work;
  showText(currentText());
  let source = "Paste the file here. You can edit it freely.";
  if (live?.status === 404 || live?.status === 410) source = "Your site has no robots.txt, so every bot may read every page. That is fine.";
  else if (live && live.status >= 300) source = `Your site answers with status ${live.status} in place of the file. Bots take that as having no rules.`;
  else if (live) source = `Read from ${site} at ${new Date(live.readAt).toLocaleTimeString([], { timeStyle: "short" })}. You can edit it here.`;
  else if (site) source = `The file on ${site} has not been read.`;
  fill("#source", source);
  textarea.placeholder = live ? "No rules yet." : "User-agent: *\nDisallow: /private/";
  for (const id of ["edited", "changes", "revert", "by-draft"]) find(document, `#${id}`, HTMLElement).hidden = !live || edit === null;
  find(document, "#undo", HTMLElement).hidden = undo.length === 0;
}

/**
 * @param {string} text
 * @param {string[]} undo
 */
function setText(text, undo) {
  Object.assign(work, { edit: text === (work.live?.text ?? "") ? null : text, undo });
  store();
  for (const effect of document.querySelectorAll(".effect, #at-caret")) effect.replaceChildren();
  document.querySelector("#site-status .open")?.remove();
  showFile();
  judge();
}

/** @param {string} text */
function replaceText(text) {
  const before = lines;
  if (text !== currentText()) setText(text, [...work.undo, currentText()]);
  const changed = lines.findIndex((line, i) => line !== before[i]);
  if (changed >= 0) scrollToLine(changed + 1);
}

function undo() {
  setText(work.undo.at(-1) ?? currentText(), work.undo.slice(0, -1));
}

/**
 * Has the program rewrite the file, and says what that did.
 * @param {string} path
 * @param {object} request
 * @param {string} place the selector of where to say it
 */
async function rewrite(path, request, place) {
  const [asked, before] = [work, currentText()];
  try {
    /** @type {{text: string, changes: Effects, notes: string[] | null}} */
    const { text, changes, notes } = await call(path, { ...currentFile(), ...request });
    if (work !== asked || currentText() !== before) throw new Refusal("The text changed meanwhile, so it was left as it is. Try again.");
    replaceText(text);
    fill(place, notice("note", ...drawEffects(changes), ...(notes ?? []).map((note) => paragraph(note))));
    return true;
  } catch (error) {
    fill(place, drawError(error));
    showSwitches();
    return false;
  }
}

/**
 * @param {string} who a purpose
 * @param {boolean} allow
 */
async function flip(who, allow) {
  if (lastSwitch?.who === who && lastSwitch.allow !== allow && lastSwitch.text === currentText()) return undo();
  const before = currentText();
  const done = await rewrite("/policy", { who, allow }, `.choice[data-purpose="${who}"] .effect`);
  lastSwitch = done && currentText() !== before ? { who, allow, text: currentText() } : undefined;
  showSwitches();
}

/** @param {string} path a pattern, or "" for all that is public */
async function letIn(path) {
  await rewrite("/policy", { who: work.bot, allow: true, path }, "#let-in");
  botSelect.focus();
}

/**
 * A switch that is on must not hide that a part of the site is closed.
 * @param {string} who
 * @param {Effects} closed
 */
function showStillClosed(who, { first, more }) {
  const patterns = (first ?? []).map((effect) => effect.pattern).filter((pattern) => pattern !== "/");
  const rest = Math.max(patterns.length - 3, 0) + more;
  const shown = patterns.slice(0, 3).flatMap((pattern) => [", ", element("code", {}, ...isolated(pattern))]).slice(1);
  fill(`#closed-${who}`, ...(shown.length > 0 ? ["Some or all of them may not read ", ...shown, rest > 0 && ` and ${comma(rest)} more`] : []));
}

/** A bot counts as let in if it may read the home page. */
function showSwitches() {
  const home = judgement?.home ?? [];
  for (const choice of document.querySelectorAll(".choice")) {
    const who = choice.getAttribute("data-purpose") ?? "";
    const members = agents.filter((agent) => agent.purpose === who);
    const bound = members.filter((agent) => !agent.ignores_robots);
    const out = bound.filter((agent) => home[agents.indexOf(agent)]?.allowed === false).map((agent) => agent.name);
    const admitted = bound.map((agent) => agent.name).filter((name) => !out.includes(name));
    const deaf = members.filter((agent) => agent.ignores_robots).map((agent) => agent.name);
    const tone = out.length === 0 ? "open" : out.length === bound.length ? "closed" : "mixed";
    choice.className = `choice ${tone}`;
    const toggle = find(choice, "input", HTMLInputElement);
    const on = out.length <= bound.length / 2;
    toggle.checked = on;
    toggle.onchange = () => flip(who, toggle.checked);
    const includeTheRest = () => {
      toggle.focus();
      flip(who, on);
    };
    find(choice, ".position", HTMLElement).textContent = { open: "Let in", closed: "Kept out", mixed: on ? "Mostly in" : "Mostly out" }[tone];
    fill(
      `#state-${who}`,
      tone === "mixed" && (on ? `Kept out: ${series(out)}.` : `Still let in: ${series(admitted)}.`),
      tone === "closed" && deaf.length > 0 && `No robots.txt can stop ${series(deaf)}.`,
      tone === "mixed" && button(on ? "Let all in" : "Keep all out", includeTheRest),
    );
  }
}

textarea.addEventListener("input", () => setText(textarea.value, []));
find(document, "#mend", HTMLElement).onclick = () => rewrite("/mend", { site: work.site }, "#mended");
find(document, "#undo", HTMLElement).onclick = undo;
find(document, "#revert", HTMLElement).onclick = () => replaceText(work.live?.text ?? "");
find(document, "#save-text", HTMLElement).onclick = () => download("robots.txt", "text/plain", [textarea.value]);
const copyButton = find(document, "#copy-text", HTMLElement);
copyButton.onclick = () => copy(copyButton, textarea);
