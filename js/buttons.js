/** Buttons that look like those of ipywidgets. */

/**
 * @param {string} label
 * @param {() => void} pressed
 */
export const button = (label, pressed) =>
  Object.assign(document.createElement("button"), {
    className: "jupyter-widgets jupyter-button widget-button",
    textContent: label,
    onclick: pressed,
  });

/**
 * @param {string} label
 * @param {HTMLElement} code
 */
export function copyButton(label, code) {
  const made = button(label, async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      made.textContent = "Copied";
    } catch {
      // Browsers keep the clipboard from pages that are not served securely.
      getSelection()?.selectAllChildren(code);
      made.textContent = "Press Ctrl+C";
    }
  });
  return made;
}
