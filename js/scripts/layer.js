/** A canvas over a bqplot figure. It handles pointer and keys in the browser, without the kernel. */

import { channelOf, listen } from "../channel.js";
import { Frame, clamp, floats } from "../canvas/frame.js";
import { nameWriter } from "../canvas/name_writer.js";
import { paint } from "../canvas/paint.js";

/** @typedef {import("../canvas/frame.js").Model} Model */
/** @typedef {{cursor: string, move: (x: number, y: number) => void}} Grip */

const GRAB = 5;
const PROMPT_MS = 10;

/**
 * @param {Model} model
 * @param {"time" | "value"} name
 * @param {number} wanted
 */
function moveTo(model, name, wanted) {
  const [first, last, step] = model.get(`${name}_limits`);
  const snapped = first + Math.round((wanted - first) / step) * step;
  model.set(name, Number(clamp(snapped, first, last).toPrecision(12)));
}

/**
 * @param {Model} model
 * @param {"time_reach" | "value_reach"} name
 * @param {number} wanted
 */
function resize(model, name, wanted) {
  const [least, most] = model.get("reach_limits").slice(name === "value_reach" ? 0 : 2);
  model.set(name, Number(clamp(Math.abs(wanted), least, most).toPrecision(3)));
}

/**
 * The subject whose point, or else whose path, is under the pointer; or -1.
 * @param {Frame} frame
 * @param {number} x
 * @param {number} y
 */
function subjectAt(frame, x, y) {
  const points = floats(frame.model.get("points"));
  let [found, nearest] = [-1, frame.model.get("gesture") === "point" ? 12 : 8];
  for (let at = 0; at < points.length; at += 4) {
    const distance = Math.hypot(frame.across(clamp(points[at], 0, 1)) - x, frame.up(clamp(points[at + 1], 0, 1)) - y);
    if (distance < nearest) [found, nearest] = [points[at + 3], distance];
  }
  if (found >= 0) return found;
  const segments = floats(frame.model.get("segments"));
  nearest = 4;
  for (let at = 0; at < segments.length; at += 5) {
    const along = (x - frame.across(segments[at])) / (frame.width * (segments[at + 2] - segments[at]));
    const distance = Math.abs(frame.up(segments[at + 1] + along * (segments[at + 3] - segments[at + 1])) - y);
    if (along >= 0 && along <= 1 && distance < nearest) [found, nearest] = [segments[at + 4], distance];
  }
  return found;
}

/**
 * What a press here would take hold of.
 * @param {Frame} frame
 * @param {number} x
 * @param {number} y
 * @returns {Grip | undefined}
 */
function gripAt(frame, x, y) {
  const model = frame.model;
  const subject = model.get("gesture") === "point" ? subjectAt(frame, x, y) : -1;
  if (subject >= 0 || model.get("gesture") === "press") {
    let isClick = true;
    const move = (/** @type {number} */ toX, /** @type {number} */ toY) => {
      isClick &&= Math.hypot(toX - x, toY - y) < GRAB;
      model.set("pointer", [frame.xValue(toX), frame.yValue(toY), subject, ...(isClick ? [1] : [])]);
    };
    return { cursor: "pointer", move };
  }
  const hasCursor = model.get("time_limits").length > 0;
  const hasStrip = model.get("value_limits").length > 0;
  const resizable = model.get("reach_limits").length > 0 && !model.get("fixed_reach").length;
  const [time, value] = [model.get("time"), model.get("value")];
  const [valueReach, timeReach] = frame.reaches();
  /** @type {Grip} */
  const cursor = { cursor: "ew-resize", move: (to) => moveTo(model, "time", frame.timeAt(to)) };
  const fromCursor = Math.abs(x - frame.cursor());
  if (hasCursor && fromCursor <= GRAB) return cursor;
  if (hasStrip) {
    const [fromCentre, half] = [Math.abs(y - frame.y(value)), frame.y(value) - frame.y(value + valueReach)];
    // A thin strip keeps its inside for moving, and is resized from just outside.
    const inner = half > 2 * GRAB ? half - 3 : Math.max(half, 2);
    if (resizable && fromCentre > inner && fromCentre <= inner + GRAB + 1) {
      return { cursor: "row-resize", move: (_, to) => resize(model, "value_reach", frame.yValue(to) - value) };
    }
    if (resizable && Math.abs(fromCursor - (frame.x(time + timeReach) - frame.cursor())) <= GRAB) {
      return { cursor: "col-resize", move: (to) => resize(model, "time_reach", frame.xValue(to) - time) };
    }
    if (fromCentre <= Math.max(inner, GRAB)) {
      const offset = value - frame.yValue(y);
      return { cursor: "ns-resize", move: (_, to) => moveTo(model, "value", frame.yValue(to) + offset) };
    }
    return {
      cursor: "crosshair",
      move(toX, toY) {
        if (hasCursor) cursor.move(toX, toY);
        moveTo(model, "value", frame.yValue(toY));
      },
    };
  }
  return hasCursor ? cursor : undefined;
}

/**
 * @param {Model} model
 * @param {KeyboardEvent} event
 */
function nudge(model, event) {
  const name = /Left|Right/.test(event.key) ? "time" : "value";
  const [first, last, step] = model.get(`${name}_limits`);
  if (!event.key.startsWith("Arrow") || event.ctrlKey || event.metaKey || step === undefined) return;
  const stride = Math.max(step, (last - first) / (event.shiftKey ? 10 : 100));
  moveTo(model, name, model.get(name) + (/Right|Up/.test(event.key) ? stride : -stride));
  model.save_changes();
  event.preventDefault();
  event.stopPropagation();
}

/** @param {{model: import("../channel.js").Script, el: HTMLElement}} context */
async function render({ model: script, el }) {
  /** @type {Model} */
  const model = await channelOf(script);
  // A saved state has lost its binary traits, and the saved picture is shown instead.
  if (!model.comm_live) return;
  const canvas = document.createElement("canvas");
  const message = document.createElement("div");
  message.className = "hds-message";
  canvas.tabIndex = 0;
  canvas.setAttribute("role", "img");
  const names = document.createElement("div");
  const writeNames = nameWriter(names);
  el.append(canvas, names, message);

  let [named, name] = [-1, ""];
  /** @type {(answer: string, subject: number) => void} */
  const heard = (answer, subject) => {
    [named, name] = [subject, answer];
    repaint();
  };
  // The Jupyter server's socket holds small messages back until the last one is acknowledged, which
  // an idle browser does only after 40 ms. Anything sent to the server acknowledges them at once.
  const line = listen(model, heard, () => setTimeout(() => model.send({}), PROMPT_MS));
  const askName = () => model.get("has_names") && model.get("hovered") >= 0 && line.ask(model.get("hovered"));

  const frame = () => new Frame(model, canvas, named === model.get("hovered") ? name : "");
  let request = 0;
  const repaint = () => {
    request ||= requestAnimationFrame(() => {
      request = 0;
      const now = frame();
      paint(canvas, now);
      writeNames(now);
      message.textContent = model.get("message");
      canvas.setAttribute("aria-label", model.get("label"));
      Object.assign(canvas.dataset, { time: model.get("time"), value: model.get("value"), hovered: model.get("hovered"), name: now.name });
      canvas.dataset.reading = model.get("reading")[2] ?? "";
    });
  };

  /** @type {Grip | undefined} */
  let held;
  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    held = gripAt(frame(), event.offsetX, event.offsetY);
    canvas.setPointerCapture(event.pointerId);
    if (held && !/^(row|col)-/.test(held.cursor)) held.move(event.offsetX, event.offsetY);
    model.save_changes();
  };
  canvas.onpointermove = ({ offsetX, offsetY }) => {
    if (held) {
      held.move(offsetX, offsetY);
    } else {
      canvas.style.cursor = gripAt(frame(), offsetX, offsetY)?.cursor ?? "default";
      model.set("hovered", subjectAt(frame(), offsetX, offsetY));
    }
    model.save_changes();
  };
  canvas.onpointerup = canvas.onpointercancel = () => {
    held = undefined;
  };
  canvas.ondblclick = ({ offsetX, offsetY }) => model.send({ toggled: subjectAt(frame(), offsetX, offsetY) });
  canvas.onpointerleave = () => {
    model.set("hovered", -1);
    model.save_changes();
  };
  canvas.onkeydown = (event) => nudge(model, event);

  const resized = new ResizeObserver(repaint);
  resized.observe(canvas);
  const seen = new IntersectionObserver(repaint);
  seen.observe(canvas);
  const themed = new MutationObserver(repaint);
  themed.observe(document.body, { attributes: true });
  model.on("change", repaint);
  model.on("change:hovered", askName);
  model.set("shown", true);
  model.save_changes();
  return () => {
    model.off("change", repaint);
    model.off("change:hovered", askName);
    line.close();
    resized.disconnect();
    seen.disconnect();
    themed.disconnect();
    cancelAnimationFrame(request);
  };
}

export default { render };
