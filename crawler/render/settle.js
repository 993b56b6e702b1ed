// Runs before a page's own scripts, and follows the work that they have put off.
// __mannerbotSettle() is called in a lull in the page's requests, and resolves when that work has run out.
// Its value is false if no script may run.
// __mannerbotStoppedPoll() returns the last URL of a timer that was stopped for polling, or "".
// __mannerbotEnd() drops what is left of it, with the page.
(() => {
  // Work is awaited for PATIENCE after the last request, so a clock or a carousel does not hold the page for ever.
  // A page with nothing to read yet gets longer.
  const PATIENCE = 2000;
  const PATIENCE_IF_BLANK = 10000;
  const POLL = 10;
  // A timer that comes again and again, and has asked for this many URLs, is polling. It is not run again.
  // A shorter timeout than MIN_PERIOD may be a framework's way to run any task.
  const MAX_POLLS = 10;
  const MIN_PERIOD = 100;

  const { Promise, matchMedia, setTimeout, requestAnimationFrame } = window;
  const now = performance.now.bind(performance);
  const postTask = scheduler.postTask.bind(scheduler);
  const { then } = Promise.prototype;
  const listen = EventTarget.prototype.addEventListener;

  // Each piece of work, with the time when it is due.
  const work = new Map();
  const workers = [];
  let ended = false;

  function wrap(owner, name, around) {
    if (typeof owner?.[name] === "function") owner[name] = new Proxy(owner[name], around);
  }

  // after calls follow(result, self, args) for each call of a method.
  function after(owner, name, follow) {
    wrap(owner, name, {
      apply(method, self, args) {
        const result = method.apply(self, args);
        follow(result, self, args);
        return result;
      },
    });
  }

  function awaitEvent(target, ...events) {
    work.set(target, 0);
    for (const event of events) listen.call(target, event, () => work.delete(target), { once: true });
  }

  // For each callback of a timer, the latest URL of each run that asked for one. asked is that of the run under way.
  const polls = new WeakMap();
  let asked;
  let stoppedPoll = "";

  function runTimer(callback, run) {
    const urls = polls.get(callback) ?? new Set();
    asked = undefined;
    try {
      run();
    } finally {
      if (asked) polls.set(callback, urls.add(asked));
      if (urls.size >= MAX_POLLS) stoppedPoll ||= asked;
    }
  }

  const isPolling = (callback) => polls.get(callback)?.size >= MAX_POLLS;

  function followCallbacks(kind, start, stop, repeats) {
    const cancel = window[stop];
    wrap(window, start, {
      apply(schedule, _, [callback, delay, ...rest]) {
        const due = () => now() + (Number(delay) || 0);
        const task = typeof callback === "function" ? callback : () => (0, eval)(callback);
        const mayPoll = repeats || delay >= MIN_PERIOD;
        const id = schedule(function (...args) {
          work.delete(kind + id);
          if (ended || (mayPoll && isPolling(task))) return cancel(id);
          if (repeats) work.set(kind + id, due());
          const run = () => task.apply(this, args);
          return mayPoll ? runTimer(task, run) : run();
        }, delay, ...rest);
        work.set(kind + id, due());
        return id;
      },
    });
    wrap(window, stop, {
      apply(_, __, [id]) {
        work.delete(kind + id);
        return cancel(id);
      },
    });
  }

  followCallbacks("timer", "setTimeout", "clearTimeout", false);
  followCallbacks("timer", "setInterval", "clearInterval", true);
  followCallbacks("frame", "requestAnimationFrame", "cancelAnimationFrame", false);
  followCallbacks("idle", "requestIdleCallback", "cancelIdleCallback", false);

  for (const [owner, names] of [
    [window, "fetch"],
    [Response.prototype, "json text arrayBuffer blob bytes formData"],
    [Blob.prototype, "text arrayBuffer bytes"],
    [ReadableStreamDefaultReader.prototype, "read"],
    [Scheduler.prototype, "postTask yield"],
    [window.WebAssembly, "compile compileStreaming instantiate instantiateStreaming"],
    [window.SubtleCrypto?.prototype, "decrypt deriveBits deriveKey digest encrypt generateKey importKey sign verify"],
    [window.CacheStorage?.prototype, "open match"],
    [window.Cache?.prototype, "match put"],
  ]) {
    for (const name of names.split(" ")) {
      after(owner, name, (promise) => {
        const done = () => work.delete(promise);
        work.set(promise, 0);
        then.call(promise, done, done);
      });
    }
  }

  after(window, "fetch", (_, __, [resource]) => (asked = String(resource?.url ?? resource)));
  after(XMLHttpRequest.prototype, "open", (_, __, [, url]) => (asked = String(url)));
  after(XMLHttpRequest.prototype, "send", (_, request) => request.readyState < 4 && awaitEvent(request, "loadend"));
  after(IDBFactory.prototype, "open", (request) => awaitEvent(request, "success", "error"));
  after(IDBDatabase.prototype, "transaction", (transaction) => awaitEvent(transaction, "complete", "abort"));
  after(Worker.prototype, "postMessage", (_, worker) => awaitEvent(worker, "message", "error"));
  wrap(window, "Worker", {
    construct(...args) {
      const worker = Reflect.construct(...args);
      awaitEvent(worker, "message", "error");
      workers.push(worker);
      return worker;
    },
  });

  // Observers of size and sight report with the next frame.
  for (const observer of [IntersectionObserver, ResizeObserver]) {
    after(observer.prototype, "observe", () => {
      if (work.has(observer)) return;
      work.set(observer, 0);
      requestAnimationFrame(() => work.delete(observer));
    });
  }

  const isBlank = () => document.links.length === 0 && (document.body?.innerText.length ?? 0) < 100;

  // A page may draw itself when its splash screen has faded. A spinner never ends.
  const isAnimated = () =>
    document.getAnimations().some((a) => a.playState === "running" && a.effect?.getComputedTiming().endTime < Infinity);

  function isBusy(since) {
    let next = document.readyState === "complete" ? Infinity : 0;
    for (const due of work.values()) next = Math.min(next, due);
    const wait = Math.max(next, now()) - since;
    if (wait < PATIENCE) return true;
    return (wait < PATIENCE_IF_BLANK || (now() - since < PATIENCE && isAnimated())) && isBlank();
  }

  // A task of the lowest priority runs when no other is ready. It takes a few, since one task's end may post the next a moment later.
  async function drainTasks() {
    for (let turn = 0; turn < 3; turn++) await postTask(() => {}, { priority: "background" });
  }

  let latest = 0;
  async function settle() {
    if (matchMedia("(scripting: none)").matches) return false;
    const round = ++latest;
    await drainTasks();
    const since = now();
    while (round === latest && isBusy(since)) {
      await new Promise((resolve) => setTimeout(resolve, POLL));
      await drainTasks();
    }
    return true;
  }

  // Opening the document again takes away its nodes, its frames and every listener, so nothing runs when the next page comes.
  const { open, close } = Document.prototype;
  function end() {
    ended = true;
    for (const worker of workers) worker.terminate();
    open.call(document);
    close.call(document);
    return true;
  }

  Object.defineProperties(window, {
    __mannerbotSettle: { value: settle },
    __mannerbotStoppedPoll: { value: () => stoppedPoll },
    __mannerbotEnd: { value: end },
  });
})();
