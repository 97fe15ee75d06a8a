/** Input anywhere inside a widget: which keys are JupyterLab's, typed numbers, and the buttons of a card. */

const GROUPED = /^-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/;

/**
 * ipywidgets reads only as far as the first comma, and not the minus sign that it prints.
 * Anything but a number becomes empty, and the slider then shows its value again.
 * @param {string} typed
 */
function plainNumber(typed) {
  const text = typed.replace(/\s/g, "").replace("−", "-");
  const plain = GROUPED.test(text) ? text.replaceAll(",", "") : text.replace(",", ".");
  return Number.isFinite(Number(plain)) ? plain : "";
}

/** @param {KeyboardEvent} event */
const isCommand = (event) => event.ctrlKey || event.metaKey || event.key === "Escape" || (event.key === "Enter" && event.shiftKey);

/** @param {Event} event */
const keepInside = (event) => isCommand(/** @type {KeyboardEvent} */ (event)) || event.stopPropagation();

/** @param {HTMLElement} target */
const closeHelp = (target) => target.closest("details.hds-help")?.removeAttribute("open");

/** @param {{el: HTMLElement}} context */
function render({ el }) {
  const listening = new AbortController();
  /** @type {(kind: string, listener: (event: any, target: HTMLElement) => void) => void} */
  const inside = (kind, listener) => {
    const filtered = (/** @type {Event} */ event) => {
      const [root, target] = [el.closest(".hds"), event.target];
      if (target instanceof HTMLElement && root?.contains(target)) listener(event, target);
    };
    // On the window, so that it comes before JupyterLab's own listener.
    window.addEventListener(kind, filtered, { capture: true, signal: listening.signal });
  };

  /** @type {HTMLElement | undefined} */
  let edited;
  inside("input", (_, target) => (edited = target.matches(".widget-readout") ? target : undefined));
  inside("keydown", (event, target) => {
    // A bare letter would be a command to the notebook: R makes the cell raw, and X cuts it.
    target.toggleAttribute("data-lm-suppress-shortcuts", !isCommand(event));
    // And any key that reaches the notebook makes it take the focus back to its active cell.
    target.closest(".hds")?.addEventListener("keydown", keepInside, { signal: listening.signal });
    if (event.key === "Escape") closeHelp(target);
    if (event.key !== "Enter" || !target.matches(".widget-readout")) return;
    // What is shown is rounded, so it must not replace the value unless it was typed.
    target.textContent = edited === target ? plainNumber(target.textContent ?? "") : "";
    edited = undefined;
  });
  inside("focusout", (_, target) => {
    if (edited === target) target.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", keyCode: 13, bubbles: true }));
    closeHelp(target);
  });
  // ipywidgets gives a control without a tooltip this one.
  inside("pointerover", (_, target) => target.closest("[title='null']")?.removeAttribute("title"));
  inside("change", (_, target) => {
    if (target.matches(".hds-enlarge > input")) target.closest(".hds-card")?.scrollIntoView({ block: "nearest" });
  });
  return () => listening.abort();
}

export default { render };
