// @ts-check
// A section with filters, a pager and rows. Only one page of rows is ever in the document.

const PAGE_SIZE = 50;

/** @typedef {Record<string, string>} Filters The value of each control of a form, by its name. */

class List {
  /** The parameters that the rows on show were made from. */
  #shown = "never";

  /**
   * @param {string} id the section's
   * @param {string} noun
   * @param {(filters: Filters) => number[]} match
   * @param {(indexes: number[], filters: Filters) => Node[]} makeRows
   */
  constructor(id, noun, match, makeRows) {
    this.id = id;
    this.noun = noun;
    this.match = match;
    this.makeRows = makeRows;
    this.section = find(document, `#${id}`, HTMLElement);
    this.form = find(this.section, "form", HTMLFormElement);
    this.controls = /** @type {(HTMLInputElement | HTMLSelectElement)[]} */ ([...this.form.querySelectorAll("[name]")]);
    this.pageName = `${id}-page`;
    /** The parameters of the fragment that belong to this list. */
    this.names = [...this.controls.map((control) => control.name), this.pageName];
  }

  /**
   * Sets the controls from the parameters, and then the rows from the controls, so that the two always agree.
   * @param {URLSearchParams} parameters
   */
  show(parameters) {
    const own = new URLSearchParams([...parameters].filter(([name]) => this.names.includes(name)));
    if (String(own) === this.#shown) return;
    this.#shown = String(own);
    for (const control of this.controls) {
      control.value = own.get(control.name) ?? "";
      if (control instanceof HTMLSelectElement) control.selectedIndex = Math.max(control.selectedIndex, 0);
    }
    const filters = Object.fromEntries(this.controls.map((control) => [control.name, control.value]));
    const matches = this.match(filters);
    const pages = Math.ceil(matches.length / PAGE_SIZE);
    const page = Math.max(1, Math.min(parseInt(own.get(this.pageName) ?? "") || 1, pages));
    const first = (page - 1) * PAGE_SIZE;
    const rows = matches.slice(first, first + PAGE_SIZE);

    find(this.section, ".rows", HTMLElement).replaceChildren(...this.makeRows(rows, filters));
    find(this.section, ".count", HTMLElement).textContent =
      rows.length > 0 ? `${comma(first + 1)} to ${comma(first + rows.length)} of ${comma(matches.length)}` : `No ${this.noun} matches.`;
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
