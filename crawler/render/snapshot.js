// Returns the document as HTML, as a reader sees it: an open shadow root stands in for its host's children, and a slot for what fills it.
// It returns "" if that has more than limit characters.
(limit) => {
  const inert = document.implementation.createHTMLDocument();
  // A form's field can hide a property of the form by its name.
  const childNodesOf = Object.getOwnPropertyDescriptor(Node.prototype, "childNodes").get;
  const { appendChild } = Node.prototype;

  function copy(node, parent) {
    if (node instanceof HTMLSlotElement && node.getRootNode() instanceof ShadowRoot) {
      for (const filling of node.assignedNodes({ flatten: true })) copy(filling, parent);
    } else if (node.localName !== "noscript") {
      const twin = appendChild.call(parent, inert.importNode(node, node instanceof HTMLTemplateElement));
      const children = childNodesOf.call(node.shadowRoot instanceof ShadowRoot ? node.shadowRoot : node);
      for (let i = 0; i < children.length; i++) copy(children[i], twin);
    }
  }

  inert.documentElement.remove();
  copy(document.documentElement ?? inert.createElement("html"), inert);

  // After pushState, relative links no longer start from the URL that was fetched.
  const fetched = performance.getEntriesByType("navigation")[0]?.name;
  if (fetched && new URL(fetched).pathname !== location.pathname && !inert.querySelector("base[href]")) {
    inert.head?.prepend(Object.assign(inert.createElement("base"), { href: location.href }));
  }

  const html = "<!DOCTYPE html>" + inert.documentElement.outerHTML;
  return html.length > limit ? "" : html;
}
