/** HTML that is fetched when it is drawn. What is done with its controls goes back as messages. */

import { channelOf, listen } from "../channel.js";
import { morph } from "../morph.js";

/**
 * @typedef {import("../channel.js").Script & {
 *   send: (content: object, callbacks?: object, buffers?: ArrayBuffer[]) => void
 * }} Model
 */

// The server drops the connection on a message of over 10 MiB.
const PIECE = 4_000_000;
/** @type {WeakMap<HTMLInputElement, File>} A second upload ends the first. */
const latest = new WeakMap();

/**
 * Each piece goes with the file's name and size, and its own place. A message without a piece is a failure.
 * @param {Model} model
 * @param {HTMLInputElement} input
 */
async function upload(model, input) {
  const file = input.files?.[0];
  if (!file) return;
  input.value = ""; // or the same file could not be chosen again
  const about = [file.name, String(file.size)];
  latest.set(input, file);
  try {
    if (file.size > Number(input.dataset.limit)) throw new RangeError();
    for (let at = 0; at === 0 || at < file.size; at += PIECE) {
      const piece = await file.slice(at, at + PIECE).arrayBuffer();
      if (latest.get(input) !== file) return;
      model.send({ values: [...about, String(at)] }, undefined, [piece]);
    }
  } catch {
    model.send({ values: [...about, "0"] });
  }
}

/**
 * @param {Model} model
 * @param {EventTarget | null} control
 */
function report(model, control) {
  if (control instanceof HTMLSelectElement) model.send({ values: [control.value] });
  if (!(control instanceof HTMLInputElement)) return;
  if (control.type === "file") upload(model, control);
  if (control.type === "checkbox") model.send({ values: [control.name, control.value, control.checked ? "on" : ""] });
  if (control.type === "text") model.send({ values: [(control.defaultValue = control.value)] });
}

/**
 * @param {HTMLElement} list
 * @param {KeyboardEvent} event
 */
function moveByArrows(list, event) {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...list.querySelectorAll("input")].filter((one) => ["search", "value"].includes(one.name));
  const place = stops.findIndex((one) => one === event.target);
  if (!by || place < 0) return;
  event.preventDefault();
  stops[place + by]?.focus();
}

/** @param {{model: Model, el: HTMLElement}} context */
async function render({ model, el }) {
  const line = listen(await channelOf(model), (html) => {
    const next = document.createElement("div");
    next.innerHTML = html;
    morph(el, next);
  });
  el.onchange = ({ target }) => report(model, target);
  el.oninput = ({ target }) => {
    if (!(target instanceof HTMLInputElement)) return;
    if (target.type === "search") model.send({ values: [target.name, target.value] });
  };
  el.onclick = ({ target }) => {
    if (target instanceof HTMLButtonElement) model.send({ values: [target.value] });
  };
  el.onkeydown = (event) => {
    moveByArrows(el, event);
    // The browser reports no change if the same text is entered again.
    const { target } = event;
    if (event.key !== "Enter" || !(target instanceof HTMLInputElement)) return;
    if (target.type === "text" && target.value === target.defaultValue) report(model, target);
  };
  line.ask();
  return line.close;
}

export default { render };
