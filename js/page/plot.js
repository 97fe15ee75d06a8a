/** One chart with its axes, names and cursor. */

import { clamp } from "../canvas/frame.js";
import { placeNames } from "../canvas/names.js";
import { colourOf, drawMark, pixels, svg } from "./marks.js";

/** @typedef {import("./contents.js").Axis} Axis */
/** @typedef {import("./contents.js").Chart} Chart */
/** @typedef {import("./marks.js").Scales} Scales */
/** @typedef {import("../canvas/names.js").Box} Box */

/**
 * @typedef {object} Cursor
 * @property {number} x
 * @property {number | null} [y] Where it meets the curve.
 * @property {string} [readout]
 * @property {boolean} [veils] Whether what lies after it is faded.
 */

const [TOP, RIGHT, LINE] = [42, 14, 17];
const NARROWEST = 150;
const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/** @type {(text: string, font?: string) => number} */
function widthOf(text, font = "12px") {
  ruler.font = `${font} system-ui, sans-serif`;
  return ruler.measureText(text).width;
}

/** @type {(words: string, x: number, y: number, anchor?: string, rest?: Record<string, string>) => SVGElement} */
const text = (words, x, y, anchor = "middle", rest = {}) => svg("text", { x, y, "text-anchor": anchor, ...rest }, words);

/**
 * Zero on a logarithmic axis, and infinity, land well out of sight.
 * @type {(axis: Axis, from: number, to: number) => (value: number | null) => number}
 */
function scale({ limits, log }, from, to) {
  const warp = (/** @type {number} */ value) => (log ? Math.log(Math.max(value, 0)) : value);
  const [low, high] = limits.map(warp);
  return (value) => (value === null ? NaN : from + (to - from) * clamp((warp(value) - low) / (high - low), -20, 20));
}

/**
 * Words cut to a width.
 * @param {string} words
 * @param {number} width
 * @param {string} [font]
 */
function fitted(words, width, font) {
  let kept = words;
  for (let length = words.length; length > 0 && widthOf(kept, font) > width; length--) kept = `${words.slice(0, length - 1)}…`;
  return kept;
}

export class Plot {
  /**
   * @param {HTMLElement} element
   * @param {number[]} times
   * @param {(x: number) => void} pointed Called with the place on the horizontal axis of a press or drag.
   */
  constructor(element, times, pointed) {
    this.element = element;
    this.times = times;
    /** @type {Map<string, Box | undefined>} */
    this.names = new Map();
    this.left = 0;
    this.overlay = svg("g", {});
    /** @type {{chart: Chart, y: Axis, size: string, scales: Scales} | undefined} */
    this.drawn = undefined;
    const point = (/** @type {MouseEvent} */ event) => {
      if (!this.drawn) return;
      const [low, high] = this.drawn.chart.x.limits;
      const across = event.clientX - element.getBoundingClientRect().left - this.left;
      pointed(low + ((high - low) * across) / this.drawn.scales.width);
    };
    // A finger that comes down may be about to scroll, so it counts once it lifts or moves sideways.
    let from = 0;
    element.onpointerdown = (event) => {
      from = event.clientX;
      element.setPointerCapture(event.pointerId);
      if (event.pointerType === "mouse" && !event.button) point(event);
    };
    element.onpointermove = (event) => {
      if (event.buttons === 1 && (event.pointerType === "mouse" || Math.abs(event.clientX - from) > 10)) {
        from = Infinity;
        point(event);
      }
    };
    element.onpointerup = (event) => event.button || point(event);
  }

  /**
   * @param {Chart} chart
   * @param {Cursor} cursor
   * @param {boolean} isHeld Whether a slider is being dragged, so that the axes must not move.
   */
  show(chart, cursor, isHeld) {
    if (this.element.clientWidth < NARROWEST) return;
    const y = isHeld && this.drawn ? this.drawn.y : chart.y;
    const size = `${this.element.clientWidth} ${this.element.clientHeight}`;
    if (this.drawn?.chart !== chart || this.drawn.y !== y || this.drawn.size !== size) {
      this.drawn = { chart, y, size, scales: this.draw(chart, y, cursor) };
    }
    this.point(cursor, this.drawn.scales);
  }

  /**
   * @param {Chart} chart
   * @param {Axis} up
   * @param {Cursor} cursor
   */
  draw(chart, up, cursor) {
    const { clientWidth, clientHeight } = this.element;
    const counted = chart.atRisk.length > 0;
    const left = (this.left = Math.max(counted ? 60 : 34, ...up.ticks.map(([, words]) => widthOf(words) + 10)));
    const [width, height] = [clientWidth - left - RIGHT, clientHeight - TOP - (counted ? 3 : 2) * LINE - 6];
    const scales = { x: scale(chart.x, 0, width), y: scale(up, height, 0), width, height, times: this.times };
    const { x, y } = scales;
    const across = (/** @type {number} */ value, /** @type {string} */ kind) =>
      svg("line", { class: kind, x2: width, y1: y(value), y2: y(value) });

    const plot = svg(
      "svg",
      { width, height },
      ...up.ticks.map(([value]) => across(value, "grid")),
      ...(chart.reference === null ? [] : [across(chart.reference, "reference")]),
      ...chart.marks.map((mark) => drawMark(mark, scales)).reverse(),
      ...chart.thin.map(([from, to]) => svg("rect", { class: "veil", x: x(from), width: Math.max(x(to) - x(from), 0), height })),
    );
    const axes = [
      svg("line", { class: "grid", x2: width, y1: height, y2: height }),
      ...up.ticks.map(([value, words]) => text(words, -7, y(value), "end", { class: "tick-y" })),
      text(fitted(up.label + (up.log ? ", on a logarithmic scale" : ""), clientWidth), -left, 9 - TOP, "start"),
      ...this.row(chart.x.ticks, scales, height + 13, "tick-x"),
      text(fitted(chart.x.label, width), width / 2, height + 13 + LINE),
      ...this.row(chart.atRisk, scales, height + 13 + 2 * LINE, "at-risk"),
      ...(counted ? [text("at risk", -left, height + 13 + 2 * LINE, "start")] : []),
    ];
    const label = `${up.label} against ${chart.x.label}`;
    const whole = svg("g", { transform: `translate(${left},${TOP})` }, plot, ...axes, this.overlay, ...this.named(chart, scales, cursor));
    const message = Object.assign(document.createElement("p"), { className: "message", textContent: chart.message });
    this.element.replaceChildren(svg("svg", { width: clientWidth, height: clientHeight, role: "img", "aria-label": label }, whole), message);
    return scales;
  }

  /**
   * Numbers along the horizontal axis: all of them, or every other one if they would touch.
   * @param {[number, string][]} entries
   * @param {Scales} scales
   * @param {number} down
   * @param {string} kind
   */
  row(entries, { x, width }, down, kind) {
    const widest = Math.max(...entries.map(([, words]) => widthOf(words)));
    const gap = entries.length > 1 ? x(entries[1][0]) - x(entries[0][0]) : width;
    return entries
      .filter((_, at) => at % Math.ceil((widest + 8) / gap) === 0)
      .map(([value, words]) => {
        const half = widthOf(words) / 2;
        return text(words, clamp(x(value), half - 12, width + RIGHT - half), down, "middle", { class: kind });
      });
  }

  /**
   * @param {Chart} chart
   * @param {Scales} scales
   * @param {Cursor} cursor They keep clear of where it is now, and stay put when it moves.
   */
  named(chart, scales, cursor) {
    const lines = chart.marks
      .filter((mark) => mark.kind === "Line" || mark.kind === "Band")
      .map((mark) => ({ name: mark.label, colour: colourOf(mark), points: pixels(mark, mark.y ?? mark.upper, scales) }));
    if (chart.reference !== null) {
      const points = [0, scales.width].map((x) => [x, scales.y(chart.reference)]);
      lines.push({ name: chart.referenceLabel, colour: "#8c8c8c", points });
    }
    lines.push({ name: "", colour: "", points: [0, scales.height].map((y) => [scales.x(cursor.x), y]) });
    const words = lines.map(({ name }) => fitted(name, 0.9 * scales.width, "600 13px"));
    const strokes = lines.map(({ name, points }, at) => ({
      points,
      weight: 1,
      beside: true, // the page draws no leaders
      size: name ? [widthOf(words[at], "600 13px"), 16] : undefined,
      was: this.names.get(name),
    }));
    const boxes = placeNames(strokes, scales.width, scales.height);
    this.names = new Map(lines.map(({ name }, at) => [name, boxes[at]]));
    return boxes.flatMap((box, at) =>
      box ? [text(words[at], box.left, box.top + 8, "start", { class: "name", color: lines[at].colour })] : [],
    );
  }

  /**
   * The readout rides above the plot, where it covers no line.
   * @param {Cursor} cursor
   * @param {Scales} scales
   */
  point({ x, y = null, readout = "", veils }, scales) {
    const { width, height } = scales;
    const [at, down, half] = [clamp(scales.x(x), 0, width), scales.y(y), widthOf(readout, "600 14px") / 2];
    this.overlay.replaceChildren(
      ...(veils ? [svg("rect", { class: "veil", x: at, width: width - at, height })] : []),
      svg("line", { class: "cursor", x1: at, x2: at, y1: -4, y2: height }),
      ...(down >= 0 && down <= height ? [svg("circle", { class: "dot", cx: at, cy: down, r: 5.5 })] : []),
      text(readout, clamp(at, half - this.left, width + RIGHT - half), -14, "middle", { class: "readout" }),
    );
  }
}
