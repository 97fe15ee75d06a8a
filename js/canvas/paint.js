/** Everything the layer draws over its plot. */

import { clamp, countUpTo, floats } from "./frame.js";

/** @typedef {import("./frame.js").Frame} Frame */
/** @typedef {{ink: string, paper: string, accent: string, font: string}} Theme */
/** @typedef {(pen: CanvasRenderingContext2D, frame: Frame, theme: Theme) => void} Painter */

/** @type {WeakMap<DataView, HTMLCanvasElement>} */
const bitmaps = new WeakMap();

/** @type {Painter} */
function paintImage(pen, frame) {
  const bytes = frame.model.get("image");
  const [width, left, right, bottom, top] = frame.model.get("image_box");
  if (!bytes.byteLength) return;
  let bitmap = bitmaps.get(bytes);
  if (!bitmap) {
    const pixels = new Uint8ClampedArray(new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength));
    bitmap = Object.assign(document.createElement("canvas"), { width, height: pixels.length / 4 / width });
    bitmap.getContext("2d")?.putImageData(new ImageData(pixels, width), 0, 0);
    bitmaps.set(bytes, bitmap);
  }
  pen.imageSmoothingEnabled = false;
  const [x, y] = [frame.x(left), frame.y(top)];
  pen.drawImage(bitmap, x, y, frame.x(right) - x, frame.y(bottom) - y);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Frame} frame
 * @param {number} [subject] Only this subject's segments, joined up.
 */
function traceSegments(pen, frame, subject) {
  const segments = floats(frame.model.get("segments"));
  let joined = false;
  pen.beginPath();
  for (let at = 0; at < segments.length; at += 5) {
    if (subject !== undefined && segments[at + 4] !== subject) continue;
    pen[joined ? "lineTo" : "moveTo"](frame.across(segments[at]), frame.up(segments[at + 1]));
    pen.lineTo(frame.across(segments[at + 2]), frame.up(segments[at + 3]));
    joined = subject !== undefined;
  }
  pen.stroke();
}

/** @type {Painter} */
function paintSegments(pen, frame) {
  pen.strokeStyle = "#8c8c8c";
  pen.globalAlpha = frame.model.get("segments").byteLength > 2000 ? 0.3 : 0.7;
  traceSegments(pen, frame);
}

/**
 * The corners of the filled shapes other than the dot, for a radius of 1. They have about its area.
 * @type {Record<string, number[][]>}
 */
const CORNERS = {
  square: [[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
  diamond: [[0, -1.4], [1.2, 0], [0, 1.4], [-1.2, 0]],
  triangle: [[0, -1.5], [1.3, 0.9], [-1.3, 0.9]],
};

/** @type {Painter} */
function paintPoints(pen, frame, theme) {
  const points = floats(frame.model.get("points"));
  const shrink = points.length > 4000 ? 0.6 : 1;
  frame.model.get("styles").forEach(({ colour, shape, radius }, style) => {
    pen.fillStyle = pen.strokeStyle = colour || theme.ink;
    pen.globalAlpha = 0.85;
    pen.lineWidth = radius > 4 ? 1.8 : 1.1;
    pen.beginPath();
    const size = radius * shrink;
    for (let at = 0; at < points.length; at += 4) {
      if (points[at + 2] !== style) continue;
      const [across, up] = [points[at], points[at + 1]];
      const [x, y] = [frame.across(clamp(across, 0, 1)), frame.up(clamp(up, 0, 1))];
      const [dx, dy] = [Math.sign(across - clamp(across, 0, 1)), Math.sign(clamp(up, 0, 1) - up)];
      if (dx || dy) {
        // Beyond the axes: an arrowhead on the edge.
        pen.moveTo(x + dx * size, y + dy * size);
        pen.lineTo(x - (dx + dy) * size, y - (dy - dx) * size);
        pen.lineTo(x - (dx - dy) * size, y - (dy + dx) * size);
        pen.closePath();
      } else if (shape === "cross") {
        for (const side of [size, -size]) {
          pen.moveTo(x - size, y - side);
          pen.lineTo(x + size, y + side);
        }
      } else if (shape in CORNERS) {
        CORNERS[shape].forEach(([right, down], corner) => pen[corner ? "lineTo" : "moveTo"](x + right * size, y + down * size));
      } else {
        pen.moveTo(x + size, y);
        pen.arc(x, y, size, 0, 2 * Math.PI);
      }
    }
    pen[shape === "ring" || shape === "cross" ? "stroke" : "fill"]();
  });
}

/** @type {Painter} */
function paintTexts(pen, frame, theme) {
  Object.assign(pen, { fillStyle: theme.ink, strokeStyle: theme.paper, lineWidth: 4, lineJoin: "round" });
  for (const [across, up, radius, text] of frame.model.get("texts")) {
    const [x, y] = [frame.across(across) + radius + 4, frame.up(up)];
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
  }
}

/** @type {Painter} */
function paintVeils(pen, frame, theme) {
  pen.fillStyle = theme.paper;
  pen.globalAlpha = 0.6;
  const veils = frame.model.get("fades").map((range) => range.map((value) => frame.x(value)));
  if (frame.model.get("warp").length) veils.push([frame.cursor(), frame.right]);
  for (const [from, to] of veils) pen.fillRect(from + 1, frame.top, to - from, frame.height - 1);
}

/** @type {Painter} */
function paintStrip(pen, frame, theme) {
  if (!frame.model.get("value_limits").length) return;
  const [reach, , shift = 0] = frame.reaches();
  const centre = frame.model.get("value") + shift;
  const [top, bottom] = [frame.y(centre + reach), frame.y(centre - reach)];
  pen.fillStyle = pen.strokeStyle = theme.accent;
  pen.lineWidth = reach ? 1.2 : 2;
  pen.strokeRect(frame.left - 5, top, frame.width + 10, bottom - top);
  pen.globalAlpha = 0.16;
  pen.fillRect(frame.left, top, frame.width, bottom - top);
}

/** @type {Painter} */
function paintCursor(pen, frame, theme) {
  const model = frame.model;
  if (!model.get("time_limits").length) return;
  const [x, reach] = [frame.cursor(), frame.reaches()[1]];
  pen.fillStyle = theme.ink;
  if (reach) {
    const half = frame.x(model.get("time") + reach) - x;
    pen.globalAlpha = 0.07;
    pen.fillRect(x - half, frame.top, 2 * half, frame.height);
    pen.globalAlpha = 0.4;
    for (const edge of [x - half, x + half]) pen.fillRect(edge - 0.5, frame.top, 1, frame.height);
  }
  pen.globalAlpha = 0.85;
  pen.fillRect(x - 0.75, frame.top, 1.5, frame.height);
  pen.beginPath();
  pen.moveTo(x - 5, frame.top);
  pen.lineTo(x + 5, frame.top);
  pen.lineTo(x, frame.top + 7);
  pen.fill();
  const [times, , ...lines] = model.get("warp");
  if (times) {
    const passed = countUpTo(times, model.get("time"));
    const [total, ...limits] = lines.map((line) => line[passed].toFixed(model.get("decimals")).replace(/^-(?=[0.]+$)/, ""));
    const interval = limits.length ? ` (${limits.join(" to ")})` : "";
    caption(pen, frame, theme, `${total} nats so far${interval}`, x, frame.top + 12);
  }
}

/** @type {Painter} */
function paintReading(pen, frame, theme) {
  const reading = frame.model.get("reading");
  if (!reading.length) return;
  const [time, height, text] = reading;
  // The point trails the cursor until Python has caught up, so the caption names its time.
  pen.beginPath();
  pen.arc(frame.x(time), frame.y(height), 5.5, 0, 2 * Math.PI);
  pen.fillStyle = theme.ink;
  pen.strokeStyle = theme.paper;
  pen.lineWidth = 2;
  pen.fill();
  pen.stroke();
  pen.font = `600 14px ${theme.font}`;
  caption(pen, frame, theme, text, frame.cursor(), frame.top + 12);
}

/**
 * Text beside a point, on whichever side has room.
 * @param {CanvasRenderingContext2D} pen
 * @param {Frame} frame
 * @param {Theme} theme
 * @param {string} text
 * @param {number} x
 * @param {number} y
 */
function caption(pen, frame, theme, text, x, y) {
  const width = pen.measureText(text).width;
  const left = Math.max(x + 10 + width > frame.right ? x - 10 - width : x + 10, frame.left + 3);
  const middle = clamp(y, frame.top + 9, frame.bottom - 9);
  pen.globalAlpha = 0.85;
  pen.fillStyle = theme.paper;
  pen.fillRect(left - 3, middle - 9, width + 6, 18);
  pen.globalAlpha = 1;
  pen.fillStyle = theme.ink;
  pen.fillText(text, left, middle);
}

/** @type {Painter} */
function paintHovered(pen, frame, theme) {
  const subject = frame.model.get("hovered");
  if (subject < 0) return;
  pen.strokeStyle = theme.ink;
  pen.lineWidth = 2;
  traceSegments(pen, frame, subject);
  const points = floats(frame.model.get("points"));
  for (let at = 0; at < points.length; at += 4) {
    if (points[at + 3] !== subject) continue;
    const [x, y] = [frame.across(clamp(points[at], 0, 1)), frame.up(clamp(points[at + 1], 0, 1))];
    pen.beginPath();
    pen.arc(x, y, frame.model.get("styles")[points[at + 2]].radius + 4, 0, 2 * Math.PI);
    pen.stroke();
    if (frame.name) caption(pen, frame, theme, frame.name, x, y - 14);
  }
}

/** @type {Painter} */
function paintFootnotes(pen, frame, theme) {
  const footnotes = frame.model.get("footnotes");
  if (!footnotes.length) return;
  pen.fillStyle = theme.ink;
  pen.globalAlpha = 0.7;
  pen.font = `11px ${theme.font}`;
  const y = frame.bottom + 28;
  pen.fillText("at risk", 0, y);
  pen.textAlign = "center";
  for (const [position, text] of footnotes) {
    pen.fillText(text, Math.max(frame.x(position), 38 + pen.measureText(text).width / 2), y);
  }
}

/**
 * A painter that draws again only when its data, the styles, the size or the theme has changed.
 * @param {Painter} painter
 * @param {"points" | "segments"} trait
 * @returns {Painter}
 */
function remembered(painter, trait) {
  /** @type {WeakMap<DataView, {look: string, sheet: OffscreenCanvas}>} */
  const sheets = new WeakMap();
  return (pen, frame, theme) => {
    const [bytes, { width, height }] = [frame.model.get(trait), pen.canvas];
    const look = `${width} ${height} ${theme.ink} ${JSON.stringify(frame.model.get("styles"))}`;
    let kept = sheets.get(bytes);
    if (!bytes.byteLength) return;
    if (kept?.look !== look) {
      kept = { look, sheet: new OffscreenCanvas(width, height) };
      const sheetPen = /** @type {any} */ (kept.sheet.getContext("2d"));
      sheetPen.setTransform(pen.getTransform());
      painter(sheetPen, frame, theme);
      sheets.set(bytes, kept);
    }
    pen.resetTransform();
    pen.drawImage(kept.sheet, 0, 0);
  };
}

/**
 * @param {Painter} painter
 * @returns {Painter}
 */
const clipped = (painter) => (pen, frame, theme) => {
  pen.beginPath();
  pen.rect(frame.left, frame.top, frame.width, frame.height);
  pen.clip();
  painter(pen, frame, theme);
};

const PAINTERS = [
  ...[paintImage, remembered(paintSegments, "segments"), paintStrip].map(clipped),
  remembered(paintPoints, "points"),
  ...[paintVeils, paintCursor, paintReading].map(clipped),
  paintTexts,
  paintHovered,
  paintFootnotes,
];

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Frame} frame
 */
export function paint(canvas, frame) {
  const pen = canvas.getContext("2d");
  if (!pen || frame.width <= 0 || frame.height <= 0) return;
  const density = window.devicePixelRatio;
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.floor(side * density));
  // Setting the size, even to what it was, makes the browser allocate the canvas again.
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  pen.resetTransform();
  pen.clearRect(0, 0, width, height);
  const style = getComputedStyle(canvas);
  const theme = {
    ink: style.color,
    paper: style.getPropertyValue("--hds-paper"),
    accent: style.getPropertyValue("--hds-accent"),
    font: style.fontFamily,
  };
  pen.scale(density, density);
  pen.font = `12px ${theme.font}`;
  pen.textBaseline = "middle";
  for (const painter of PAINTERS) {
    pen.save();
    painter(pen, frame, theme);
    pen.restore();
  }
}
