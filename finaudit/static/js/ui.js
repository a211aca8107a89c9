// Small behaviours that templates ask for with data attributes. See docs/design-system.md.
(() => {
  const on = (type, selector, handle) =>
    document.addEventListener(type, (event) => {
      const element = event.target.closest?.(selector);
      if (element) handle(element, event);
    });

  function toast(sentence) {
    const box = document.getElementById("toast");
    box.textContent = sentence;
    box.hidden = false;
    setTimeout(() => (box.hidden = true), 8000);
  }

  function closeMenus(except) {
    for (const menu of document.querySelectorAll("details.menu[open]")) {
      if (menu !== except) menu.open = false;
    }
  }

  function showSelection(form) {
    const count = form.querySelectorAll("tbody .pick input:checked").length;
    for (const button of form.elements) {
      if ("needsSelection" in button.dataset) button.disabled = !count;
    }
    for (const label of form.parentElement.querySelectorAll("[data-selection-count]")) {
      label.textContent = count ? `${count} selected` : "";
    }
  }

  // What was typed into a form that saves, or came back unsaved from the server. Sign-in forms hold no work.
  const typedInto = new WeakSet();
  const TYPED = "textarea, input:is([type=text], [type=number], [type=radio], [type=url], :not([type]))";
  const differs = (field) =>
    field.type === "radio" ? field.checked !== field.defaultChecked : field.value !== field.defaultValue;
  const unsaved = (form) =>
    form.matches("[data-unsaved], :has([data-unsaved])") ||
    [...form.elements].some((field) => typedInto.has(field) && differs(field));
  const unsavedForms = (root) =>
    [...root.querySelectorAll("form[method=post]:not(:has([type=password]), dialog:not([open]) *)")].filter(unsaved);
  let sent = { form: null };

  function closeDialog(dialog) {
    if (unsavedForms(dialog).length && !confirm("Discard what you typed?")) return;
    dialog.querySelector("form")?.reset();
    dialog.close();
  }

  on("input", TYPED, (field) => typedInto.add(field));
  let leaving = false;
  addEventListener("pageshow", () => (leaving = false));
  addEventListener("beforeunload", (event) => {
    leaving = true;
    if (unsavedForms(document).some((form) => form !== sent.form)) event.preventDefault();
  });
  on("input", "form", () => (sent = { form: null }));
  on("click", "[data-back]", () => history.back());
  on("click", "[data-opens]", (button) => document.getElementById(button.dataset.opens).showModal());
  on("click", "[data-closes]", (button) => closeDialog(button.closest("dialog")));
  on("click", "[data-copies]", async (button) => {
    const source = document.getElementById(button.dataset.copies);
    await navigator.clipboard.writeText(source.value ?? source.textContent.trim());
    button.textContent = "Copied";
  });
  on("click", "html", (_, event) => closeMenus(event.target.closest("summary")?.parentElement));
  on("submit", "form", (form, event) => {
    const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
    // The server counts a form once. Stopping the second click here keeps the first one's answer on screen.
    const again = sent.form === form && sent.by === event.submitter && performance.now() - sent.at < 1000;
    if (again || (question && !confirm(question))) event.preventDefault();
    else if (form.matches("[method=post]")) sent = { form, by: event.submitter, at: performance.now() };
  });
  on("change", "[data-autosubmit]", (_, { target }) => {
    // The page loads again, and someone on the keyboard should not have to start from its top.
    if (target.matches("select")) sessionStorage.setItem("focus", target.id);
    target.form.requestSubmit();
  });
  document.getElementById(sessionStorage.getItem("focus"))?.focus({ preventScroll: true });
  sessionStorage.removeItem("focus");
  on("change", ".pick input", (box) => {
    if (box.closest("thead")) {
      for (const other of box.closest("table").querySelectorAll("tbody .pick input")) other.checked = box.checked;
    }
    showSelection(box.form);
  });

  on("dragover", ".dropzone", (zone, event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  on("dragleave", ".dropzone", (zone) => zone.classList.remove("over"));
  on("drop", ".dropzone", (zone, event) => {
    event.preventDefault();
    zone.classList.remove("over");
    const input = zone.querySelector("input[type=file]");
    input.files = event.dataTransfer.files;
    input.dispatchEvent(new Event("change", { bubbles: true }));
  });

  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      const dialog = document.querySelector("dialog[open]");
      if (dialog && !event.defaultPrevented) {
        event.preventDefault();
        closeDialog(dialog);
      }
      return closeMenus();
    }
    const typing = event.target.closest("input, textarea, select, dialog");
    if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const target = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
    if (!target) return;
    event.preventDefault();
    target.matches("input, textarea") ? target.focus() : target.click();
  });

  document.addEventListener("htmx:responseError", (event) => {
    const page = new DOMParser().parseFromString(event.detail.xhr.responseText, "text/html");
    toast(page.getElementById("error-sentence")?.textContent ?? "That did not work. Try again.");
  });
  const reload = () => {
    if (unsavedForms(document).length) toast("The job has ended. Save, or reload, to see its result.");
    else if (leaving) toast("The job has ended. Reload to see its result."); // A reload would undo the user's click.
    else location.reload();
  };
  document.addEventListener("job:ended", reload, { once: true });
  document.addEventListener("htmx:sendError", () => toast("FinAudit cannot be reached. Nothing was saved."));
  // On a phone, a table that is too wide becomes a list of labelled values, so that no column is off the screen.
  const stack = (table) => {
    const placed = (row) => [...row.cells].flatMap((cell) => Array(cell.colSpan).fill(cell));
    const headings = placed(table.tHead.rows[0]).map((cell) => (cell.querySelector(".sr-only") ? "" : cell.innerText.trim()));
    for (const row of table.querySelectorAll(":scope > :is(tbody, tfoot) > tr")) {
      const cells = placed(row);
      const lead = row.querySelector("th") ?? cells.find((cell) => !cell.matches(".pick, .num, .wide-only"));
      for (const cell of row.cells) {
        const text = cell.textContent.trim().replace(/\s+/g, " ");
        const hasField = cell.querySelector("input, select, textarea");
        if (cell === lead && (cell.tagName === "TH" || /\p{L}/u.test(text))) cell.dataset.part = "lead";
        else if (!cell.matches(".pick")) cell.dataset.part = hasField || text.length > 36 ? "long" : "short";
        if (cell.dataset.part !== "lead" && cell.colSpan === 1) cell.dataset.label = headings[cells.indexOf(cell)] ?? "";
        if (cell.dataset.part === "short" && /^–?$/.test(text) && !cell.querySelector("button, a, .bar")) cell.dataset.part = "blank";
      }
    }
    table.classList.add("stacked");
  };
  const fit = (box) => {
    const table = box.querySelector(":scope > table");
    if (table?.tHead && matchMedia("(max-width: 640px)").matches && box.scrollWidth > box.clientWidth) stack(table);
  };

  // Not every browser lets the keyboard reach a box that scrolls.
  const scrollers = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
      requestAnimationFrame(() => fit(target));
    }
  });
  htmx.onLoad((root) => root.querySelectorAll(".table-wrap, .tree").forEach((box) => scrollers.observe(box)));
  htmx.onLoad((root) => root.querySelectorAll("dialog[data-open]").forEach((dialog) => dialog.showModal()));
  addEventListener("pageshow", () => document.querySelectorAll("form:has(.pick)").forEach(showSelection));
})();
