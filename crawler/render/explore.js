// Runs before a page's own scripts, and notes where the page would notice scrolling. One that would not is never scrolled.
// __mannerbotExplore has the actions, each of which returns "begun" or "none". effect() then tells what the last one did.
(() => {
  // One pass stops at so many screens, and then goes to the end.
  const MAX_STOPS = 100;
  // A page has lost content if so many pieces of text, or so many characters, are gone. Fewer may be a "Loading" notice.
  const LOST_PIECES = 10;
  const LOST_CHARACTERS = 500;

  const { MutationObserver, Promise, requestAnimationFrame } = window;
  const listen = EventTarget.prototype.addEventListener;
  const nextFrame = () => new Promise((resolve) => requestAnimationFrame(resolve));

  /** @type {Map<Element, number | undefined>} The elements that an observer watches, with where each was when it was last in sight. */
  const watched = new Map();
  /** @type {Set<EventTarget>} */
  const listeners = new Set();

  /** @param {object} owner @param {string} name @param {(self: any, first: any) => unknown} note */
  function before(owner, name, note) {
    const property = Object.getOwnPropertyDescriptor(owner, name);
    const part = property.set ? "set" : "value";
    property[part] = new Proxy(property[part], {
      apply(method, self, args) {
        note(self ?? window, args[0]);
        return Reflect.apply(method, self, args);
      },
    });
    Object.defineProperty(owner, name, property);
  }

  before(IntersectionObserver.prototype, "observe", (_, target) => target instanceof Element && watched.set(target, watched.get(target)));
  before(EventTarget.prototype, "addEventListener", (target, type) => (type === "scroll" || type === "scrollend") && listeners.add(target));
  for (const owner of [window, Document.prototype, HTMLElement.prototype]) before(owner, "onscroll", (target) => listeners.add(target));

  /** @param {HTMLElement | null} element @returns {number} its distance from the top, however anything is scrolled */
  const placeOf = (element) => (element ? (element.offsetTop ?? 0) + placeOf(element.offsetParent) : 0);
  const isShown = (/** @type {Element} */ element) => element.getClientRects().length > 0;
  const hasMoreBelow = (/** @type {Element} */ box) => box.scrollHeight - box.clientHeight - box.scrollTop > 1;

  /** @param {Element} element @returns {boolean} whether it is within the window, and within each box that scrolls it */
  function isInSight(element) {
    const { top, bottom } = element.getBoundingClientRect();
    for (let box = element.parentElement; box && box !== document.scrollingElement; box = box.parentElement) {
      if (hasMoreBelow(box) && top > box.getBoundingClientRect().bottom && getComputedStyle(box).overflowY !== "visible") return false;
    }
    return top <= innerHeight && bottom >= 0;
  }

  /** @returns {Element[]} the boxes whose scrolling the page listens to */
  function scrollers() {
    const targets = [...listeners, ...document.querySelectorAll("[onscroll]")];
    const page = [document.scrollingElement, document.body];
    const boxes = targets.flatMap((target) => (target instanceof Element && target !== document.body ? target : page));
    return [...new Set(boxes)].filter((box) => box?.isConnected);
  }

  /** @returns {Element[]} the watched elements that have not been in sight where they are now, from the top down */
  function unseen() {
    const places = new Map();
    for (const [element, seenAt] of watched) {
      const place = placeOf(element);
      if (place === seenAt || !isShown(element)) continue;
      if (isInSight(element)) watched.set(element, place);
      else places.set(element, place);
    }
    return [...places.keys()].sort((a, b) => places.get(a) - places.get(b));
  }

  let sizeBefore = 0;
  let hasGrown = false;
  /** @type {Set<string>} */
  const removed = new Set();
  const textOf = () => document.documentElement?.textContent ?? "";
  const size = () => textOf().length + document.getElementsByTagName("*").length;
  const removals = new MutationObserver((records) => {
    for (const node of records.flatMap((record) => [...record.removedNodes])) {
      if (node instanceof Text) removed.add(node.data.trim());
      const texts = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
      while (texts.nextNode()) if (!texts.currentNode.parentElement?.matches("script, style")) removed.add(texts.currentNode.data.trim());
    }
  });

  function begin() {
    __mannerbotIgnoreTimers();
    sizeBefore = size();
    removed.clear();
    removals.observe(document, { childList: true, subtree: true });
  }

  function effect() {
    removals.disconnect();
    const text = removed.size > 0 ? textOf() : "";
    const gone = [...removed].slice(0, 1000).filter((piece) => !text.includes(piece));
    const hasLost = gone.length >= LOST_PIECES || gone.join("").length >= LOST_CHARACTERS;
    // A page that swaps its placeholders for content gains far more than it loses.
    if (hasLost && size() - sizeBefore < gone.join("").length) return "lost";
    hasGrown = size() > sizeBefore;
    return hasGrown ? "grew" : "same";
  }

  // Observers and listeners hear of a scroll with the next frame, and observers report after it.
  async function finish() {
    await nextFrame();
    await nextFrame();
    return "begun";
  }

  async function scroll() {
    if (hasGrown) {
      begin();
      // A page that has grown above its footer is still at its end, and waits for a reader to move.
      for (const box of scrollers()) box.scrollBy({ top: -10, behavior: "instant" });
      await finish(); // An observer must see its element leave, or it will not report its return.
    }
    const stops = unseen();
    if (!hasGrown && stops.length === 0 && !scrollers().some(hasMoreBelow)) return "none";
    if (!hasGrown) begin();
    for (let count = 0; stops.length > 0 && count < MAX_STOPS; ) {
      const stop = stops.shift();
      watched.set(stop, placeOf(stop));
      if (isInSight(stop)) continue;
      // At the top of the window it would stay in sight, since the browser keeps what is there in place as the page grows.
      stop.scrollIntoView({ block: "center", behavior: "instant" });
      count++;
      await finish();
    }
    const boxes = scrollers().filter(hasMoreBelow);
    for (const box of boxes) box.scrollTo({ top: box.scrollHeight, behavior: "instant" });
    return boxes.length > 0 ? finish() : "begun";
  }

  function backToTop() {
    begin();
    for (const box of [document.scrollingElement, ...scrollers()]) box?.scrollTo({ top: 0, behavior: "instant" });
    return finish();
  }

  // Neither the browser nor the page's own handler gets to send a form that a click of ours submits.
  let isClicking = false;
  listen.call(window, "submit", (event) => isClicking && (event.preventDefault(), event.stopImmediatePropagation()), true);

  /** @type {WeakSet<Element>} */
  const exhausted = new WeakSet();
  let lastClick;

  /** @param {string} selector */
  function click(selector) {
    if (lastClick && size() <= lastClick.size) exhausted.add(lastClick.element);
    let element;
    try {
      element = [...document.querySelectorAll(selector)].find((match) => isShown(match) && !match.disabled && !exhausted.has(match));
    } catch {
      return "bad selector";
    }
    if (!element) return "none";
    begin();
    lastClick = { element, size: sizeBefore };
    isClicking = true;
    element.dispatchEvent(new PointerEvent("click", { bubbles: true, cancelable: true, composed: true, view: window }));
    isClicking = false;
    return finish();
  }

  Object.defineProperty(window, "__mannerbotExplore", { value: Object.freeze({ scroll, backToTop, click, effect }) });
})();
