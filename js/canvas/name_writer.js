/** The names of a layer's lines, as text on the page. */

import { floats } from "./frame.js";
import { placeNames } from "./names.js";

const CAPTION_HEIGHT = 24;

/**
 * The function returned does nothing until the lines or the plot's size have changed.
 * @param {HTMLElement} holder
 * @returns {(frame: import("./frame.js").Frame) => void}
 */
export function nameWriter(holder) {
  /** @type {unknown[]} */
  let drawn = [];
  /** @type {(import("./names.js").Box | undefined)[]} */
  let boxes = [];
  /** @type {{tag: HTMLElement, size?: number[]}[]} */
  let tags = [];
  return (frame) => {
    const [strokes, traces] = [frame.model.get("strokes"), frame.model.get("traces")];
    const hasCaption = frame.model.get("reading").length + frame.model.get("warp").length > 0;
    const now = [`${frame.left} ${frame.width} ${frame.height}`, JSON.stringify(strokes.map(({ name }) => name)), traces, hasCaption];
    const changed = now.findIndex((part, at) => part !== drawn[at]);
    if (changed < 0 || frame.width <= 0 || frame.height <= 0) return;
    drawn = now;
    if (changed === 0) boxes = [];
    if (changed <= 1) {
      const made = strokes.map(({ name }) => tagOf(name));
      holder.replaceChildren(...made.filter((tag) => tag.textContent));
      tags = made.map((tag) => ({ tag, size: tag.textContent ? [tag.offsetWidth, tag.offsetHeight] : undefined }));
    }
    // Far from the view, a notebook does not lay a cell out, and its names have no size yet.
    if (tags.some(({ size }) => size?.[0] === 0)) {
      drawn = [];
      return;
    }
    const values = floats(traces);
    let next = 0;
    const point = () => [values[next++] * frame.width, (1 - values[next++]) * frame.height];
    const lines = strokes.map(({ count, weight, beside }, at) => ({ points: Array.from({ length: count }, point), weight, beside, size: tags[at].size, was: boxes[at] }));
    const cursor = frame.model.get("time_limits").length ? frame.cursor() - frame.left : NaN;
    boxes = placeNames(
      [...lines, { points: [[cursor, 0], [cursor, frame.height]], weight: 0.7 }],
      frame.width,
      frame.height,
      hasCaption ? [{ left: 0, top: 0, width: frame.width, height: CAPTION_HEIGHT }] : [],
    );
    tags.forEach(({ tag: { style } }, at) => {
      const box = boxes[at];
      style.visibility = box ? "" : "hidden";
      if (!box) return;
      const [x, y, toX, toY] = box.leader ?? [0, 0, 0, 0];
      style.translate = `${Math.round(frame.left + box.left)}px ${Math.round(frame.top + box.top)}px`;
      style.setProperty("--from", `${x - box.left}px ${y - box.top}px`);
      style.setProperty("--length", `${Math.hypot(toX - x, toY - y)}px`);
      style.setProperty("--angle", `${Math.atan2(toY - y, toX - x)}rad`);
    });
  };
}

/** @param {string[]} name */
function tagOf([text = "", symbol = "", colour = ""]) {
  const [tag, swatch] = [document.createElement("span"), document.createElement("i")];
  tag.className = "hds-name";
  swatch.textContent = symbol;
  tag.style.setProperty("--colour", colour.replace(/^(#\w{6})\w\w$/, "$1"));
  swatch.style.color = colour;
  tag.append(swatch, text);
  return tag;
}
