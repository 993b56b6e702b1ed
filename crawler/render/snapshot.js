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
      const content = node.shadowRoot instanceof ShadowRoot ? node.shadowRoot : node;
      const children = childNodesOf.call(content);
      for (let i = 0; i < children.length; i++) copy(children[i], twin);
      if (node instanceof HTMLStyleElement) twin.textContent = styleText(node.textContent.trim() || rulesOf(node.sheet), node.getRootNode());
      if (content !== node) addAdoptedStyles(content, twin);
    }
  }

  // Rules that a script adds to a sheet are in no text.
  const rulesOf = (sheet) => Array.from(sheet?.cssRules ?? [], (rule) => rule.cssText).join("\n");

  // The rules of a shadow root must not reach the rest of the page.
  function styleText(rules, root) {
    const scoped = root instanceof ShadowRoot ? `@scope {${rules.replaceAll(/:host(?![\w(-])/g, ":scope")}}` : rules;
    return scoped.replaceAll(/<(?=\/style)/gi, "\\3c ");
  }

  function addAdoptedStyles(root, parent) {
    for (const sheet of root.adoptedStyleSheets) {
      parent?.append(Object.assign(inert.createElement("style"), { textContent: styleText(rulesOf(sheet), root) }));
    }
  }

  inert.documentElement.remove();
  copy(document.documentElement ?? inert.createElement("html"), inert);

  addAdoptedStyles(document, inert.head);

  // After pushState, relative links no longer start from the URL that was fetched.
  const fetched = performance.getEntriesByType("navigation")[0]?.name;
  if (fetched && new URL(fetched).pathname !== location.pathname && !inert.querySelector("base[href]")) {
    inert.head?.prepend(Object.assign(inert.createElement("base"), { href: location.href }));
  }

  const html = "<!DOCTYPE html>" + inert.documentElement.outerHTML;
  return html.length > limit ? "" : html;
}
