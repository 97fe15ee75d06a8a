/** How a widget's script reaches the cell that shows it. `extension/cells.js` answers. */

/**
 * @typedef {object} Cell
 * @property {() => string} read
 * @property {(text: string) => void} write
 */

/** @typedef {CustomEvent<{node: Node, cell?: Cell}>} CellRequest */

export const CELL_REQUEST = "hds-widgets:cell";

/**
 * Undefined without the extension, outside a notebook, or where the cell is locked.
 * @param {Node} node
 */
export function cellOf(node) {
  // On the document, since a cell that is scrolled out of view may be taken off the page.
  const request = /** @type {CellRequest} */ (new CustomEvent(CELL_REQUEST, { detail: { node } }));
  document.dispatchEvent(request);
  return request.detail.cell;
}
