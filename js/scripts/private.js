/** HTML that is fetched when it is drawn. What is done with its controls goes back as messages. */

import { channelOf, listen } from "../channel.js";

/**
 * @typedef {import("../channel.js").Script & {
 *   send: (content: object, callbacks?: object, buffers?: ArrayBuffer[]) => void
 * }} Model
 */

/**
 * The markup follows the user's choice too, so that Python's echo of it changes nothing.
 * @param {Model} model
 * @param {EventTarget | null} control
 */
async function report(model, control) {
  if (control instanceof HTMLSelectElement) {
    const values = [...control.selectedOptions].map((option) => option.value);
    for (const option of control.options) option.defaultSelected = values.includes(option.value);
    model.send({ values });
  } else if (control instanceof HTMLInputElement && control.files) {
    const [file] = control.files;
    control.value = ""; // or the same file could not be chosen again
    if (!file) return;
    // The server drops the connection on a longer message.
    const buffers = file.size > Number(control.dataset.limit) ? [] : [await file.arrayBuffer()];
    model.send({ values: [file.name] }, undefined, buffers);
  } else if (control instanceof HTMLInputElement) {
    control.defaultValue = control.value;
    model.send({ values: [control.value] });
  }
}

/** @param {{model: Model, el: HTMLElement}} context */
async function render({ model, el }) {
  const line = listen(await channelOf(model), (html) => {
    const next = document.createElement("div");
    next.innerHTML = html;
    // Replacing a control would take the focus from it.
    if (next.innerHTML === el.innerHTML) return;
    const focused = el.querySelector("button[aria-pressed]:focus")?.getAttribute("value");
    el.replaceChildren(...next.childNodes);
    for (const button of el.querySelectorAll("button")) if (button.value === focused) button.focus();
  });
  el.onchange = ({ target }) => report(model, target);
  el.onclick = ({ target }) => {
    if (target instanceof HTMLButtonElement) model.send({ values: [target.value] });
  };
  // Plain keys belong to the control, and are not the notebook's shortcuts.
  el.onkeydown = (event) => {
    if (!event.ctrlKey && !event.metaKey) event.stopPropagation();
  };
  line.ask();
  return line.close;
}

export default { render };
