// Sends a chosen file at once, unless it is too large, and shows figure-only controls beside figures.
document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-max-bytes]") && target.files.length) {
    const tooLarge = target.files[0].size > Number(target.dataset.maxBytes);
    document.getElementById("too-large").hidden = !tooLarge;
    document.getElementById("sending").hidden = tooLarge || !target.form.checkValidity();
    if (tooLarge) target.value = "";
    else target.form.requestSubmit();
    document.getElementById("send").hidden = tooLarge || target.form.checkValidity();
  }
  if (target.matches("[data-role]")) {
    for (const control of target.closest("tr").querySelectorAll("[data-figure-only]")) {
      control.hidden = target.value !== "figure";
    }
  }
  // A correction is read and shown before it can be confirmed, and the buttons say so.
  if (target.closest("[data-preview]") && !target.closest("[data-not-read]")) {
    for (const button of document.querySelectorAll("[data-once-changed]")) {
      button.textContent = button.dataset.onceChanged;
    }
  }
});
addEventListener("pageshow", () => document.getElementById("sending")?.setAttribute("hidden", ""));

// A long list of options is sent once, and a select takes it when it is first used.
for (const type of ["focusin", "pointerdown"]) {
  document.addEventListener(type, ({ target }) => {
    if (!target.matches?.("select[data-options]")) return;
    const chosen = target.value;
    target.replaceChildren(document.getElementById(target.dataset.options).content.cloneNode(true));
    target.value = chosen;
    delete target.dataset.options;
  });
}
