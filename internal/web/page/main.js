// @ts-check
// Which site is open, and which question is on show.

const siteInput = find(document, "#site", HTMLInputElement);
const addressInput = find(document, "#address", HTMLInputElement);

let reading = new AbortController();

function showStart() {
  document.body.classList.add("start");
  sessionStorage.removeItem("site");
  fill("#earlier", ...editedSites().map((site) => button(`Go on with your edit of ${site || "a pasted file"}`, () => resume(site))));
  siteInput.focus();
}

/** @param {Work} next */
function openWork(next) {
  work = next;
  document.body.classList.remove("start");
  [addressInput.value, botSelect.value] = [work.page, work.bot];
  for (const old of document.querySelectorAll(".effect, #at-caret, #server-answer")) old.replaceChildren();
  forgetUnedited();
  store();
  showFile();
  judge();
  followAudit();
}

/** @param {string} site */
function resume(site) {
  siteInput.value = site;
  fill("#site-status");
  openWork(storedWork(site));
}

/**
 * Reads a site's robots.txt. An edit of it stays, and a file that was pasted becomes one.
 * @param {string} address
 */
async function readSite(address) {
  reading.abort();
  const { signal } = (reading = new AbortController());
  const cancel = () => {
    reading.abort();
    fill("#site-status");
  };
  fill("#site-status", notice("note", "Asking the site for its robots.txt. One that does not answer gets a few more tries. ", button("Cancel", cancel)));
  try {
    /** @type {{site: string, page: string, problem: string, live: Live | null}} */
    const { site, page, problem, live } = await call("/site", { address }, signal);
    if (!live) {
      const advice = "Check the spelling, and that the site opens in your browser. Bots may stay away while they cannot read its robots.txt.";
      fill("#site-status", element("div", { className: "card" }, answer("unknown", `Cannot read ${site}`), paragraph(problem), paragraph(advice)));
      // The answers about another site must not pass for this one's.
      if (site !== work.site && !unstored) showStart();
      return;
    }
    const next = site === work.site ? work : storedWork(site);
    if (work.site === "" && !document.body.matches(".start")) next.edit ??= work.edit;
    next.live = { ...live, readAt: Date.now() };
    const arrived = next.edit?.trim() === live.text.trim();
    if (arrived) Object.assign(next, { edit: null, undo: [] });
    if (page !== "/") next.page = page;
    openWork(next);
    fill("#site-status", arrived && notice("open", "Your site now has this very file."));
  } catch (error) {
    if (!signal.aborted) fill("#site-status", drawError(error));
  }
}

function showQuestion() {
  const sections = [...document.querySelectorAll(".questions section")];
  const shown = sections.find((section) => `#${section.id}` === location.hash) ?? sections[0];
  for (const section of sections) section.toggleAttribute("hidden", section !== shown);
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.getAttribute("href") === `#${shown.id}` ? "page" : null;
}

find(document, "nav", HTMLElement).onclick = (event) => {
  const link = event.target instanceof Element && event.target.closest("a");
  if (!link) return;
  event.preventDefault(); // The page would jump to the section.
  if (link.hash !== location.hash) history.pushState(null, "", link.hash);
  showQuestion();
};
addEventListener("popstate", showQuestion);

find(document, "#site-form", HTMLElement).onsubmit = (event) => {
  event.preventDefault();
  readSite(siteInput.value);
};

find(document, "#paste", HTMLElement).onclick = () => {
  resume("");
  textarea.focus();
};

const pageForm = find(document, "#page-form", HTMLElement);
pageForm.onsubmit = (event) => event.preventDefault();
pageForm.oninput = () => {
  Object.assign(work, { page: addressInput.value, bot: botSelect.value });
  store();
  fill("#server-answer");
  fill("#let-in");
  judge();
};

// Two tabs on one site would otherwise write over each other's edits.
addEventListener("storage", ({ key, newValue }) => {
  if (key !== STORED + work.site || newValue === null || document.body.matches(".start")) return;
  const { live, edit, undo } = storedWork(work.site);
  Object.assign(work, { live, edit, undo });
  showFile();
  judge();
});

showQuestion();
const siteOfThisTab = sessionStorage.getItem("site");
if (siteOfThisTab === null) showStart();
else resume(siteOfThisTab);
