/** ipywidgets marks its widgets as disconnected when the kernel restarts, but not when it is shut down. */

/** @param {import("@jupyterlab/notebook").NotebookPanel} panel */
export function noticeLostKernel(panel) {
  const context = panel.sessionContext;
  /** @type {string | undefined} */
  let known;
  const check = () => {
    const kernel = context.session?.kernel;
    const present = kernel?.status === "dead" ? undefined : kernel?.id;
    if (known && present !== known && !panel.isDisposed) {
      for (const cell of panel.content.widgets) {
        for (const box of cell.node.querySelectorAll(".hds")) box.classList.add("jupyter-widgets-disconnected");
      }
    }
    known = present;
  };
  context.sessionChanged.connect(check);
  context.kernelChanged.connect(check);
  context.statusChanged.connect(check);
}
