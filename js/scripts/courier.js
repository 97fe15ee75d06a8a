/** Shows code with a button that copies it, and downloads the files that Python sends. */

import { copyButton } from "../buttons.js";
import { channelOf, listen } from "../channel.js";

/** @typedef {import("../channel.js").Script} Model */

/**
 * @param {{name: string}} message
 * @param {DataView<ArrayBuffer>[]} buffers
 */
function download({ name }, buffers) {
  const url = URL.createObjectURL(new Blob(buffers));
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/** @param {{model: Model, el: HTMLElement}} context */
async function render({ model, el }) {
  const code = document.createElement("pre");
  const button = copyButton("Copy code", code);
  /** @param {string} text */
  const show = (text) => {
    code.textContent = text;
    button.textContent = "Copy code";
    if (!el.contains(button)) el.append(button, code);
  };
  const line = listen(await channelOf(model), show, download);
  line.ask();
  return line.close;
}

export default { render };
