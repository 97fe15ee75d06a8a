/** Each kind of mark as SVG, in pixels from the plot's top left. */

import { clamp } from "../canvas/frame.js";

/** @typedef {import("./contents.js").Mark} Mark */
/** @typedef {import("./contents.js").Values} Values */

/**
 * @typedef {object} Scales Null becomes NaN.
 * @property {(value: number | null) => number} x
 * @property {(value: number | null) => number} y
 * @property {number} width
 * @property {number} height
 * @property {number[]} times
 */

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {Mark} mark */
export const colourOf = (mark) => (mark.colour === "ink" ? "currentColor" : mark.colour);

/** @type {(mark: Mark, values: Values, scales: Scales) => number[][]} */
export const pixels = (mark, values, { x, y, times }) => values.map((value, at) => [x((mark.x ?? times)[at]), y(value)]);

/**
 * The unbroken stretches of some points.
 * @param {number[][]} points
 */
function runs(points) {
  /** @type {number[][][]} */
  const found = [[]];
  for (const point of points) {
    if (point.some(Number.isNaN)) found.push([]);
    else found[found.length - 1].push(point);
  }
  return found.filter((run) => run.length);
}

/** @param {number[][]} points */
const through = (points) => `M${points.map(([x, y]) => `${x.toFixed(2)},${y.toFixed(2)}`).join("L")}`;

/** @type {Record<string, (r: number) => string>} */
const SHAPES = {
  dot: (r) => `m${-r},0a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0`,
  square: (r) => `m${-r},${-r}h${2 * r}v${2 * r}h${-2 * r}z`,
  diamond: (r) => `m0,${-1.4 * r}l${1.2 * r},${1.4 * r}l${-1.2 * r},${1.4 * r}l${-1.2 * r},${-1.4 * r}z`,
  triangle: (r) => `m0,${-1.5 * r}l${1.3 * r},${2.4 * r}h${-2.6 * r}z`,
};

/** @param {Mark} mark */
function bitmap({ shade, colour }) {
  const canvas = Object.assign(document.createElement("canvas"), { width: shade[0].length, height: shade.length });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.fillStyle = colour;
  shade.forEach((/** @type {Values} */ line, /** @type {number} */ up) =>
    line.forEach((value, across) => {
      pen.globalAlpha = 0.8 * (value ?? 0);
      pen.fillRect(across, shade.length - 1 - up, 1, 1);
    }),
  );
  return canvas.toDataURL();
}

/** @type {Record<string, (mark: Mark, scales: Scales) => SVGElement>} */
const KINDS = {
  Line(mark, scales) {
    // Closing a lone point makes it show as a dot.
    const d = runs(pixels(mark, mark.y, scales)).map((run) => through(run) + (run.length > 1 ? "" : "z"));
    // The round ends take a width from each gap.
    const dashes = mark.dashes.map((/** @type {number} */ dash, /** @type {number} */ at) => (dash + (at % 2 ? 1 : -1)) * mark.width);
    return svg("path", {
      d: d.join(""),
      fill: "none",
      stroke: colourOf(mark),
      "stroke-width": mark.width,
      "stroke-linejoin": "round",
      "stroke-linecap": "round",
      "stroke-dasharray": dashes.join(" ") || "none",
    });
  },
  Band(mark, scales) {
    const both = pixels(mark, mark.upper, scales).map((point, at) => [...point, scales.y(mark.lower[at])]);
    const d = runs(both).map((run) => `${through([...run, ...run.map(([x, , low]) => [x, low]).reverse()])}z`);
    return svg("path", { d: d.join(""), fill: colourOf(mark) });
  },
  Area: (mark, scales) => svg("path", { d: `${through(pixels(mark, mark.y, scales))}z`, fill: colourOf(mark) }),
  Points(mark, scales) {
    const shape = (SHAPES[mark.shape] ?? SHAPES.dot)(mark.radius);
    const d = runs(pixels(mark, mark.y, scales)).flat().map(([x, y]) => {
      const [across, down] = [clamp(x, 0, scales.width), clamp(y, 0, scales.height)];
      // Beyond the axes: an arrowhead on the edge.
      const [dx, dy] = [4 * Math.sign(x - across), 4 * Math.sign(y - down)];
      const arrow = `l${-1.5 * dx - dy},${-1.5 * dy - dx}l${2 * dy},${2 * dx}z`;
      return through([[across, down]]) + (dx || dy ? arrow : shape);
    });
    const [fill, stroke] = mark.shape === "ring" ? ["none", colourOf(mark)] : [colourOf(mark), "none"];
    return svg("path", { d: d.join(""), fill, stroke });
  },
  Segments(mark, { x, y }) {
    const d = mark.x0.map((/** @type {number} */ from, /** @type {number} */ at) =>
      through([[x(from), y(mark.y0[at])], [x(mark.x1[at]), y(mark.y1[at])]]),
    );
    return svg("path", { d: d.join(""), stroke: colourOf(mark), "stroke-width": mark.width });
  },
  Image(mark, { x, y }) {
    const [left, right, bottom, top] = [...mark.x.map(x), ...mark.y.map(y)];
    const href = (mark.href ??= bitmap(mark));
    return svg("image", { href, x: left, y: top, width: right - left, height: bottom - top, preserveAspectRatio: "none" });
  },
  Strip: (mark, { y, width }) =>
    svg("rect", { y: y(mark.high), width, height: y(mark.low) - y(mark.high), fill: colourOf(mark) }),
};

/** @type {(mark: Mark, scales: Scales) => SVGElement} */
export function drawMark(mark, scales) {
  const element = KINDS[mark.kind](mark, scales);
  element.setAttribute("opacity", String(mark.opacity));
  element.setAttribute("class", mark.kind.toLowerCase());
  return element;
}
