// Starts Swagger UI on the API's schema.
(() => {
  const domNode = document.getElementById("reference");
  // Its default validator is a website.
  SwaggerUIBundle({ domNode, url: domNode.dataset.schema, docExpansion: "none", defaultModelsExpandDepth: -1, validatorUrl: null });

  // It leaves these without a name.
  const names = { textarea: "Request body", ".close-modal": "Close" };
  new MutationObserver(() => {
    for (const [selector, name] of Object.entries(names)) {
      for (const control of domNode.querySelectorAll(selector)) control.ariaLabel = name;
    }
  }).observe(domNode, { childList: true, subtree: true });
})();
