// @ts-check
// A view with filters, a pager and rows. Only one page of rows is in the document, except on paper.

const PAGE_SIZE = 50;

/**
 * @typedef {Record<string, string>} Filters The value of each control of a form, by its name.
 *
 * @typedef {object} Rows What a list is of.
 * @property {string} noun
 * @property {(filters: Filters) => number[]} match
 * @property {(indexes: number[]) => Node[]} draw
 * @property {(indexes: number[]) => Iterable<(string | number)[]>} tabulate gives the rows of a CSV file, its heading first
 */

class List {
  /**
   * All that pass the filters, on whichever page.
   * @type {number[]}
   */
  matches = [];

  /**
   * @param {string} id the section's
   * @param {Rows} rows
   */
  constructor(id, rows) {
    this.id = id;
    this.rows = rows;
    this.section = find(document, `#${id}`, HTMLElement);
    this.form = find(this.section, "form", HTMLFormElement);
    this.controls = /** @type {(HTMLInputElement | HTMLSelectElement)[]} */ ([...this.form.querySelectorAll("[name]")]);
    this.pageName = `${id}-page`;
    /** The parameters of the fragment that belong to this list. */
    this.names = [...this.controls.map((control) => control.name), this.pageName];
    find(this.section, ".save", HTMLElement).onclick = () => saveCSV(`${id}.csv`, rows.tabulate(this.matches));
  }

  /**
   * Sets the controls from the parameters, and then the rows from the controls, so that the two always agree.
   * @param {URLSearchParams} own
   */
  show(own) {
    const lacking = this.controls.filter((control) => !setControl(control, own.get(control.name) ?? ""));
    const filters = Object.fromEntries(this.controls.map((control) => [control.name, control.value]));
    this.matches = lacking.length > 0 ? [] : this.rows.match(filters);
    const pages = Math.ceil(this.matches.length / PAGE_SIZE);
    const page = Math.max(1, Math.min(parseInt(own.get(this.pageName) ?? "") || 1, pages));
    const first = paper.printing ? 0 : (page - 1) * PAGE_SIZE;
    const shown = paper.printing ? printable(this.matches) : this.matches.slice(first, first + PAGE_SIZE);

    let count = `${comma(first + 1)} to ${comma(first + shown.length)} of ${comma(this.matches.length)}`;
    if (shown.length === 0) count = `No ${this.rows.noun} matches.`;
    if (lacking.length > 0) count = `This report has no ${lacking[0].name} “${own.get(lacking[0].name)}”.`;
    fill(`#${this.id} .rows`, ...this.rows.draw(shown));
    fill(`#${this.id} .count`, count);
    fill(`#${this.id} .filters`, [...this.chosen()].map(([name, value]) => `${name === "q" ? "text" : name}: ${value}`).join(" · "));
    find(this.section, ".clear", HTMLElement).hidden = [...own.keys()].every((name) => name === this.pageName);
    this.#aim(".previous", own, page - 1, pages);
    this.#aim(".next", own, page + 1, pages);
  }

  /**
   * @param {string} selector the links above and below the rows
   * @param {URLSearchParams} own
   * @param {number} page
   * @param {number} pages
   */
  #aim(selector, own, page, pages) {
    const parameters = new URLSearchParams(own);
    parameters.set(this.pageName, String(page));
    for (const link of this.section.querySelectorAll(selector)) {
      // A link without its address would drop the keyboard's focus.
      Object.assign(link, { href: `#${this.id}?${parameters}`, hidden: pages < 2, ariaDisabled: String(page < 1 || page > pages) });
    }
  }

  /** Returns what the visible controls say. */
  chosen() {
    const set = this.controls.filter((control) => control.type !== "hidden" && control.value !== "");
    return new URLSearchParams(set.map((control) => [control.name, control.value]));
  }
}

/**
 * Reports whether the control can take the value. A link from another report may name a bot or a folder that this one lacks.
 * @param {HTMLInputElement | HTMLSelectElement} control
 * @param {string} value
 */
function setControl(control, value) {
  control.value = value;
  if (control instanceof HTMLInputElement || control.selectedIndex >= 0) return true;
  control.selectedIndex = value ? [...control.options].findIndex((option) => option.value.toLowerCase() === value.toLowerCase()) : 0;
  return control.selectedIndex >= 0;
}
