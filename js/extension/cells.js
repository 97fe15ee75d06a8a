/** Lets a widget read and write the text of the cell that shows it, and of no other. */

import { CELL_REQUEST } from "../cell.js";

/** @param {import("@jupyterlab/notebook").NotebookPanel} panel */
export function lendCells(panel) {
  /** @param {Event} event */
  const answer = (event) => {
    const { detail } = /** @type {import("../cell.js").CellRequest} */ (event);
    const model = panel.content.widgets.find((cell) => cell.node.contains(detail.node))?.model;
    if (model?.type !== "code" || model.getMetadata("editable") === false) return;
    // The shared model records the change, so that Ctrl+Z in the cell takes it back.
    detail.cell = { read: () => model.sharedModel.getSource(), write: (text) => model.sharedModel.setSource(text) };
  };
  document.addEventListener(CELL_REQUEST, answer);
  panel.disposed.connect(() => document.removeEventListener(CELL_REQUEST, answer));
}
