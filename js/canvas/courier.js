/** Shows code with a button that copies it, and downloads the files that Python sends. */

/**
 * @typedef {object} Model
 * @property {(name: "text") => string} get
 * @property {(event: string, callback: (...parts: any[]) => void) => void} on
 */

/**
 * @param {{name: string}} message
 * @param {DataView<ArrayBuffer>[]} buffers
 */
function download({ name }, buffers) {
  const url = URL.createObjectURL(new Blob(buffers));
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/** @param {{model: Model}} context */
function initialize({ model }) {
  model.on("msg:custom", download);
}

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  const [button, code] = [document.createElement("button"), document.createElement("pre")];
  button.className = "jupyter-widgets jupyter-button widget-button";
  const show = () => {
    code.textContent = model.get("text");
    button.textContent = "Copy code";
  };
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(model.get("text"));
      button.textContent = "Copied";
    } catch {
      // Browsers keep the clipboard from pages that are not served securely.
      getSelection()?.selectAllChildren(code);
      button.textContent = "Press Ctrl+C";
    }
  };
  model.on("change:text", show);
  show();
  el.append(button, code);
}

export default { initialize, render };
