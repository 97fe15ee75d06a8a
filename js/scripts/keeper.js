/**
 * Writes the explorer's call into its cell, or else shows it to copy.
 *
 * Python asks for the cell's text, and answers with the new text. By then a slider has sent any value
 * that it held back. Only the view that the user has just worked in replies, so code alone, or another
 * view of the same explorer, changes no cell.
 */

import { button, copyButton } from "../buttons.js";
import { cellOf } from "../cell.js";
import { channelOf, listen } from "../channel.js";

/** @typedef {{view?: number, outdated?: true, before: string | null, cell: string | null, words: string, call: string}} Outcome */

/** @param {{model: import("../channel.js").Script, el: HTMLElement}} context */
async function render({ model, el }) {
  const [channel, view] = [await channelOf(model), Math.random()];
  el.dataset.channel = model.get("channel");

  /** @type {(words: string, ...rest: HTMLElement[]) => void} */
  const say = (words, ...rest) => {
    const text = Object.assign(document.createElement("span"), { textContent: words, role: "status" });
    const hadFocus = el.contains(document.activeElement);
    const close = button("✕", () => {
      el.replaceChildren();
      /** @type {HTMLElement | null | undefined} */ (el.closest(".hds")?.querySelector(".hds-keep"))?.focus();
    });
    close.ariaLabel = close.title = "Close this message";
    el.replaceChildren(text, ...rest.slice(0, 1), close, ...rest.slice(1));
    if (hadFocus) close.focus();
  };

  /** @type {(from: string | null, to: string) => boolean} */
  const swap = (from, to) => {
    const cell = cellOf(el);
    if (cell?.read() !== from) return false;
    if (to !== from) cell.write(to);
    return true;
  };

  /** @type {HTMLElement | undefined} */
  let undoing;
  /** @param {Outcome} outcome */
  const apply = ({ before, cell, words, call }) => {
    if (before === null || cell === null || !swap(before, cell)) {
      const code = Object.assign(document.createElement("pre"), { textContent: call });
      const why = cell === null ? words : "The cell has just changed.";
      say(`${why} To keep these settings, copy this call.`, copyButton("Copy", code), code);
    } else if (cell === before) {
      say(words);
    } else {
      const undo = () => say(swap(cell, before) ? "The cell is as it was." : "The cell has changed since. Use Ctrl+Z in it.");
      say(words, (undoing = button("Undo", undo)));
    }
    // A cell that has grown moves the message, once it has been laid out.
    setTimeout(() => el.scrollIntoView({ block: "nearest" }), 100);
  };

  // The message keeps its height, or a slider would move from under the pointer.
  const outdate = () => {
    const text = el.querySelector("span");
    if (!text) return;
    text.style.minHeight = `${text.offsetHeight}px`;
    text.textContent = "The settings have changed, and are not kept yet.";
    // Beside these words, it would seem to take back the latest move.
    undoing?.remove();
    el.querySelector("pre")?.classList.add("hds-soft");
  };

  let isInUse = false;
  const listening = new AbortController();
  /** @param {Event} event */
  const note = ({ target }) => {
    const keeper = target instanceof Element && target.closest(".hds")?.querySelector(".hds-keeper");
    if (keeper instanceof HTMLElement && keeper.dataset.channel === el.dataset.channel) isInUse = keeper === el;
  };
  for (const kind of ["click", "keydown"]) window.addEventListener(kind, note, { capture: true, signal: listening.signal });

  const line = listen(
    channel,
    (cautions) => cautions && !el.firstChild && say(cautions),
    (/** @type {Outcome} */ message) => {
      if (message.view === view) apply(message);
      else if (message.outdated) outdate();
      else if (message.view === undefined && isInUse) channel.send({ view, cell: cellOf(el)?.read() ?? null });
    },
  );
  line.ask();
  return () => {
    line.close();
    listening.abort();
  };
}

export default { render };
