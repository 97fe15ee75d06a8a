/** The layer's traits, and the mapping between data and pixels. */

/**
 * @typedef {object} Traits
 * @property {number[]} margin Top, right, bottom and left, in pixels.
 * @property {number[]} domain Left, right, bottom and top of the plot, in data units.
 * @property {string} label What a screen reader calls the plot.
 * @property {string} message Written across the plot.
 * @property {DataView} points Float32 records of x, y, style and subject; x and y run from 0 to 1.
 * @property {{colour: string, shape: string, radius: number}[]} styles
 * @property {[number, number, number, string][]} texts The x, y and radius of a point, and what stands beside it.
 * @property {DataView} segments Float32 records of x0, y0, x1, y1 and subject.
 * @property {DataView} traces Float32 pairs of x and y, from 0 to 1, along each of the strokes in turn.
 * @property {{count: number, weight: number, name: string[], beside: boolean}[]} strokes The lines beneath: how
 *   many pairs each has, how much it stands out, any name with its symbol and colour, and if that must adjoin it.
 * @property {[number, number, string] | []} reading A point on the curve, in data units, and its caption.
 * @property {boolean} has_names Whether Python has a caption for each subject.
 * @property {DataView} image RGBA pixels, the top line first.
 * @property {number[]} image_box Its width in pixels, then its left, right, bottom and top.
 * @property {[number, string][]} footnotes Text under the axis, by position.
 * @property {number[][]} fades Ranges of x that are veiled.
 * @property {number[]} time_limits First, last and step of the cursor; empty for no cursor.
 * @property {number[][]} warp Times, where they lie on the axis, the running total at each,
 *   and its lower and upper limits if it has them.
 * @property {number} decimals Of the running total.
 * @property {number[]} value_limits First, last and step of the strip; empty for no strip.
 * @property {number[]} reach_limits Least and greatest half-widths of strip, then window.
 * @property {number[]} fixed_reach Half-widths to draw in place of the draggable ones, and how far
 *   the middle of the strip lies above its value.
 * @property {string} gesture "point" drags points, "press" reports presses and drags to Python.
 * @property {number} time
 * @property {number} time_reach
 * @property {number} value
 * @property {number} value_reach
 * @property {number[]} pointer The x, y and subject of the latest press or drag; then a 1 until it has moved.
 * @property {number} hovered
 * @property {boolean} shown
 */

/**
 * @typedef {object} Model
 * @property {<K extends keyof Traits>(name: K) => Traits[K]} get
 * @property {<K extends keyof Traits>(name: K, value: Traits[K]) => void} set
 * @property {() => void} save_changes
 * @property {(content: object) => void} send
 * @property {boolean} comm_live
 * @property {(event: string, callback: () => void) => void} on
 * @property {(event: string, callback: () => void) => void} off
 */

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @type {WeakMap<DataView, Float32Array>} */
const decoded = new WeakMap();

/** @param {DataView} bytes */
export function floats(bytes) {
  let values = decoded.get(bytes);
  if (!values) {
    // Copied, because a message's buffer need not be aligned to four bytes.
    values = new Float32Array(bytes.buffer.slice(bytes.byteOffset, bytes.byteOffset + bytes.byteLength));
    decoded.set(bytes, values);
  }
  return values;
}

/**
 * How many of the sorted values are at most `limit`.
 * @param {number[]} sorted
 * @param {number} limit
 */
export function countUpTo(sorted, limit) {
  const beyond = sorted.findIndex((value) => value > limit);
  return beyond < 0 ? sorted.length : beyond;
}

export class Frame {
  /**
   * @param {Model} model
   * @param {HTMLElement} element
   * @param {string} name The caption of the hovered subject.
   */
  constructor(model, element, name) {
    const [top, right, bottom, left] = model.get("margin");
    this.model = model;
    this.name = name;
    this.left = left;
    this.top = top;
    this.right = element.clientWidth - right;
    this.bottom = element.clientHeight - bottom;
    this.width = this.right - left;
    this.height = this.bottom - top;
    const [x0, x1, y0, y1] = model.get("domain");
    this.x0 = x0;
    this.x1 = x1;
    this.y0 = y0;
    this.y1 = y1;
  }

  /** @param {number} share */
  across(share) {
    return this.left + share * this.width;
  }

  /** @param {number} share */
  up(share) {
    return this.bottom - share * this.height;
  }

  /** @param {number} value */
  x(value) {
    return this.across((value - this.x0) / (this.x1 - this.x0));
  }

  /** @param {number} value */
  y(value) {
    return this.up((value - this.y0) / (this.y1 - this.y0));
  }

  /** @param {number} pixel */
  xValue(pixel) {
    return this.x0 + clamp((pixel - this.left) / this.width, 0, 1) * (this.x1 - this.x0);
  }

  /** @param {number} pixel */
  yValue(pixel) {
    return this.y0 + clamp((this.bottom - pixel) / this.height, 0, 1) * (this.y1 - this.y0);
  }

  /** The pixel of the time cursor. */
  cursor() {
    const [times, positions] = this.model.get("warp");
    const time = this.model.get("time");
    return this.x(times ? positions[countUpTo(times, time)] : time);
  }

  /** @param {number} pixel */
  timeAt(pixel) {
    const [times, positions] = this.model.get("warp");
    const value = this.xValue(pixel);
    return times ? times[clamp(countUpTo(positions, value) - 1, 0, times.length - 1)] : value;
  }

  /** The half-widths of the strip and of the time window. */
  reaches() {
    const fixed = this.model.get("fixed_reach");
    return fixed.length ? fixed : [this.model.get("value_reach"), this.model.get("time_reach")];
  }
}
