// Runs before a page's own scripts, and keeps the page where it is. What keeps it off the network is not here, but outside the page.
(() => {
  const wanted = new Set();
  const MAX_WANTED = 2000; // above what the crawler takes, so that it sees that there were too many
  let reloads = false;
  let firstError = "";

  // The event comes before the browser stops parsing the page, so all of the page is still read.
  window.navigation?.addEventListener("navigate", (event) => {
    const { url, sameDocument } = event.destination;
    if (!sameDocument) event.preventDefault();
    reloads ||= !sameDocument && url.split("#")[0] === location.href.split("#")[0];
    if (wanted.size < MAX_WANTED && (!sameDocument || event.navigationType === "push" || route(url) !== route(location.href))) {
      wanted.add(url);
    }
  });

  // A page that only rewrites its query, as with a session or the time, is still the same page.
  const { URL } = window;
  /** @param {string} url */
  function route(url) {
    const { pathname, hash } = new URL(url);
    return pathname + hash.split("?")[0];
  }

  // These would end the page, and no event can stop them.
  const nothing = () => {};
  History.prototype.back = History.prototype.forward = History.prototype.go = window.close = nothing;
  // A form that opens a new window would pass for a link, with its fields.
  HTMLFormElement.prototype.submit = nothing;
  window.addEventListener("submit", (event) => event.preventDefault());
  // In a sandbox this would throw, where a plain browser goes on.
  Object.defineProperty(Document.prototype, "domain", { set: nothing });

  if (window.ServiceWorkerContainer) {
    ServiceWorkerContainer.prototype.register = () => Promise.reject(new DOMException("Service workers are off", "SecurityError"));
  }

  // A real peer connection could send nothing either, but it would look up the machine's routes. This one never connects.
  class Peer extends EventTarget {}
  for (const name of "createOffer createAnswer setLocalDescription setRemoteDescription addIceCandidate getStats".split(" ")) {
    Peer.prototype[name] = () => new Promise(nothing);
  }
  for (const name of "createDataChannel addTrack addTransceiver close".split(" ")) Peer.prototype[name] = () => new Peer();
  window.RTCPeerConnection = window.webkitRTCPeerConnection = Peer;

  // A post that is meant to outlive the page is a beacon.
  const { fetch } = window;
  window.fetch = function (resource, options) {
    const { keepalive = resource?.keepalive, method = resource?.method } = options ?? {};
    if (keepalive && /^post$/i.test(method)) return Promise.reject(new TypeError("Failed to fetch"));
    return fetch.apply(this, arguments);
  };

  // A shared worker belongs to no tab, so its requests would not reach the crawler. An ordinary worker stands in for it.
  const { Blob, MessageChannel } = window;
  window.SharedWorker = class extends EventTarget {
    /** @param {string | URL} script @param {WorkerOptions | string} [options] */
    constructor(script, options) {
      super();
      const url = new URL(script, document.baseURI).href;
      const worker = new Worker(URL.createObjectURL(new Blob([`(${actAsShared})()`], { type: "text/javascript" })));
      const { port1, port2 } = new MessageChannel();
      worker.onerror = (event) => (firstError ||= `the shared worker ${url} failed: ${event.message ?? "it could not start"}`);
      worker.postMessage({ url, isModule: options?.type === "module" }, [port2]);
      this.port = port1;
    }
  };

  // Runs in that worker, whose own address is a blob's.
  function actAsShared() {
    const { fetch, importScripts } = self;
    const { open } = XMLHttpRequest.prototype;
    self.onconnect = null;
    self.onmessage = async ({ data: { url, isModule }, ports }) => {
      const at = (/** @type {RequestInfo} */ target) => (target instanceof Request ? target : new URL(target, url).href);
      self.fetch = (target, options) => fetch(at(target), options);
      self.importScripts = (...scripts) => importScripts(...scripts.map(at));
      XMLHttpRequest.prototype.open = function (method, target, ...rest) {
        open.call(this, method, at(target), ...rest);
      };
      await (isModule ? import(url) : importScripts(url));
      addEventListener("connect", (event) => self.onconnect?.(event));
      dispatchEvent(new MessageEvent("connect", { ports, source: ports[0] }));
    };
  }

  window.addEventListener("error", (event) => (firstError ||= event.message));
  window.addEventListener("unhandledrejection", (event) => (firstError ||= String(event.reason)));

  const notes = () => ({
    Navigations: [...wanted].join("\n"),
    Prefetched: [...document.querySelectorAll("link[rel~=prefetch i][href]")].map((link) => link.href).join("\n"),
    Reloads: reloads,
    Error: String(firstError ?? "").slice(0, 200).toWellFormed(),
  });
  Object.defineProperty(window, "__mannerbotNotes", { value: notes });
})();
