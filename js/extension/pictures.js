/**
 * Keeps each widget's saved picture current (`hds_widgets/widgets/snapshot.py`).
 *
 * JupyterLab applies an update only to outputs that it saw being made, so after a reload it drops them.
 */

const PREFIX = "hds-snapshot-";
const WIDGET = "application/vnd.jupyter.widget-view+json";

/** @param {import("@jupyterlab/notebook").NotebookPanel} panel */
export function followPictures(panel) {
  panel.sessionContext.iopubMessage.connect((_, message) => {
    const { transient, data } = /** @type {{transient?: {display_id?: string}, data: any}} */ (message.content);
    if (message.header.msg_type !== "update_display_data" || !transient?.display_id?.startsWith(PREFIX)) return;
    const model = transient.display_id.slice(PREFIX.length);
    for (const cell of panel.model?.cells ?? []) {
      const { outputs } = /** @type {Partial<import("@jupyterlab/cells").ICodeCellModel>} */ (cell);
      // The picture is the output that follows its widget's.
      for (let at = 1; outputs && at < outputs.length; at++) {
        const before = /** @type {{model_id?: string} | undefined} */ (outputs.get(at - 1).data[WIDGET]);
        if (before?.model_id === model && "text/html" in outputs.get(at).data) {
          outputs.set(at, { output_type: "display_data", data, metadata: {} });
        }
      }
    }
  });
}
