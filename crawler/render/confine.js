// Runs before a page's own scripts, and keeps the page where it is. What keeps it off the network is not here, but outside the page.
(() => {
  const wanted = new Set();
  const MAX_WANTED = 2000; // above what the crawler takes, so that it sees that there were too many

  // The event comes before the browser stops parsing the page, so all of the page is still read.
  window.navigation?.addEventListener("navigate", (event) => {
    const { url, sameDocument } = event.destination;
    if (!sameDocument) event.preventDefault();
    if (wanted.size < MAX_WANTED && (!sameDocument || event.navigationType === "push" || route(url) !== route(location.href))) {
      wanted.add(url);
    }
  });

  // A page that only rewrites its query, as with a session or the time, is still the same page.
  const { URL } = window;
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

  Object.defineProperty(window, "__mannerbotNavigations", { value: () => [...wanted].join("\n") });
})();
