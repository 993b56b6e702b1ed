// Runs before a page's own scripts, and follows the work that they have put off.
// __mannerbotSettle() is called in a lull in the page's requests, and resolves when that work has run out.
// Its value is false if no script may run.
// __mannerbotIgnoreTimers() leaves the timers that run by now out of later waits, with all that they start.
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
  // A timeout this long may be a call's deadline, so it does not count the time that calls wait for the site's pace.
  const MIN_DEADLINE = 250;

  const { Promise, matchMedia, queueMicrotask, setTimeout, requestAnimationFrame } = window;
  const now = performance.now.bind(performance);
  const postTask = scheduler.postTask.bind(scheduler);
  const { then } = Promise.prototype;
  const listen = EventTarget.prototype.addEventListener;

  // Each piece of work, with the time when it is due.
  const work = new Map();
  const workers = [];
  let ended = false;

  /** @param {object | undefined} owner @param {string} name @param {ProxyHandler<Function>} around */
  function wrap(owner, name, around) {
    if (typeof owner?.[name] === "function") owner[name] = new Proxy(owner[name], around);
  }

  // after calls follow(result, self, args) for each call of a method.
  /** @param {object | undefined} owner @param {string} name @param {(result: any, self: any, args: any[]) => unknown} follow */
  function after(owner, name, follow) {
    wrap(owner, name, {
      apply(method, self, args) {
        const result = method.apply(self, args);
        follow(result, self, args);
        return result;
      },
    });
  }

  /** @param {EventTarget} target @param {...string} events */
  function awaitEvent(target, ...events) {
    work.set(target, 0);
    for (const event of events) listen.call(target, event, () => work.delete(target), { once: true });
  }

  // For each callback of a timer, the latest URL of each run that asked for one. asked is that of the run under way.
  const polls = new WeakMap();
  let asked;
  let stoppedPoll = "";

  /** @param {Function} callback @param {() => unknown} run */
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

  // The page's own clock stands still while a call is open.
  let openCalls = 0;
  let openSince = 0;
  let waited = 0;
  const ownTime = () => (openCalls > 0 ? openSince : now()) - waited;

  /** @returns {() => void} what to call when the call has its answer */
  function openCall() {
    if (openCalls++ === 0) openSince = now();
    return () => {
      if (--openCalls === 0) waited += now() - openSince;
    };
  }

  // A callback belongs to the era in which it was scheduled, or else to that of the callback that scheduled it.
  let era = 0;
  let runningEra;
  const scheduled = new Set();

  /** @param {string} kind @param {string} start @param {string} stop @param {boolean} repeats */
  function followCallbacks(kind, start, stop, repeats) {
    const cancel = window[stop];
    const drop = (/** @type {number} */ id) => {
      scheduled.delete(kind + id);
      work.delete(kind + id);
      cancel(id);
    };
    wrap(window, start, {
      apply(schedule, _, [callback, delay, ...rest]) {
        const task = typeof callback === "function" ? callback : () => (0, eval)(callback);
        const mayPoll = repeats || delay >= MIN_PERIOD;
        const deadline = !repeats && delay >= MIN_DEADLINE ? ownTime() + (delay | 0) : 0;
        const born = runningEra ?? era;
        const expect = (/** @type {unknown} */ wait) => born === era && work.set(kind + id, now() + (Number(wait) || 0));
        const id = schedule(function fire(...args) {
          if (!scheduled.has(kind + id)) return;
          if (ended || (mayPoll && isPolling(task))) return drop(id);
          const left = deadline - ownTime();
          if (left > POLL) {
            expect(left);
            return setTimeout(fire, left, ...args);
          }
          if (repeats) expect(delay);
          else drop(id);
          runningEra = born;
          try {
            const run = () => task.apply(this, args);
            return mayPoll ? runTimer(task, run) : run();
          } finally {
            // What awaited this callback runs first.
            queueMicrotask(() => (runningEra = undefined));
          }
        }, delay, ...rest);
        scheduled.add(kind + id);
        expect(delay);
        return id;
      },
    });
    wrap(window, stop, { apply: (_, __, [id]) => drop(id) });
  }

  function ignoreTimers() {
    era++;
    for (const key of scheduled) work.delete(key);
  }

  AbortSignal.timeout = (/** @type {number} */ delay) => {
    const controller = new AbortController();
    const deadline = ownTime() + delay;
    setTimeout(function check() {
      const left = deadline - ownTime();
      if (left > 0) setTimeout(check, Math.max(left, POLL));
      else controller.abort(new DOMException("signal timed out", "TimeoutError"));
    }, delay);
    return controller.signal;
  };
  // The crawler's own timeout bounds a call.
  Object.defineProperty(XMLHttpRequest.prototype, "timeout", { set() {} });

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

  after(window, "fetch", (promise, _, [resource]) => {
    asked = String(resource?.url ?? resource);
    const close = openCall();
    then.call(promise, close, close);
  });
  after(XMLHttpRequest.prototype, "open", (_, __, [, url]) => (asked = String(url)));
  after(XMLHttpRequest.prototype, "send", (_, request) => {
    if (request.readyState === XMLHttpRequest.DONE) return;
    awaitEvent(request, "loadend");
    listen.call(request, "loadend", openCall(), { once: true });
  });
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

  /** @param {number} since */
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
    __mannerbotIgnoreTimers: { value: ignoreTimers },
    __mannerbotStoppedPoll: { value: () => stoppedPoll },
    __mannerbotEnd: { value: end },
  });
})();
