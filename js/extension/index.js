/** The JupyterLab extension: a launcher card, "Open With > HDS Explorer" for data files, saved pictures and kept settings. */

import { showErrorMessage } from "@jupyterlab/apputils";
import { PathExt } from "@jupyterlab/coreutils";
import { ABCWidgetFactory, Base64ModelFactory, DocumentWidget } from "@jupyterlab/docregistry";
import { NotebookActions } from "@jupyterlab/notebook";
import { LabIcon, Toolbar } from "@jupyterlab/ui-components";
import { Widget } from "@lumino/widgets";

import { lendCells } from "./cells.js";
import { noticeLostKernel } from "./kernel.js";
import { followPictures } from "./pictures.js";

/** @typedef {import("@jupyterlab/application").JupyterFrontEnd} App */

const NAME = "HDS Explorer";
const COMMAND = "hds-widgets:explore";
const FILE_TYPE = "hds-widgets-data";
const SUFFIXES = ".xlsx .xlsm .xlsb .xls .ods .parquet .dta .sav .zsav .sas7bdat .xpt .rds .RData .rda .csv.gz .tsv.gz";

const icon = new LabIcon({
  name: "hds-widgets:icon",
  svgstr: `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="none" stroke-linecap="round">
    <path d="M3 3v18h18" stroke="#8c8c8c" stroke-width="1.5"/>
    <path d="M6 5c3 0 3 8 6 8s4 4 9 4" stroke="#1f83c9" stroke-width="2.5"/>
    <circle cx="12" cy="13" r="2.4" fill="#d55e00"/></svg>`,
});

/**
 * Makes a new notebook in the folder, and runs the explorer in it.
 * @param {App} app
 * @param {string} folder
 * @param {string} [file] The name of a data file in that folder.
 */
async function explore(app, folder, file) {
  // A JSON string is also a Python string, so no file name can become code.
  const source = `import hds_widgets as hw\n\nexplorer = hw.explore(${file ? JSON.stringify(file) : ""})\nexplorer`;
  const content = {
    cells: [{ cell_type: "code", id: "explore", metadata: {}, source, outputs: [], execution_count: null }],
    metadata: { kernelspec: { name: "python3", display_name: "Python 3", language: "python" } },
    nbformat: 4,
    nbformat_minor: 5,
  };
  try {
    const { contents } = app.serviceManager;
    const { path } = await contents.newUntitled({ path: folder, type: "notebook" });
    await contents.save(path, { type: "notebook", format: "json", content });
    /** @type {import("@jupyterlab/notebook").NotebookPanel | undefined} */
    const panel = await app.commands.execute("docmanager:open", { path, factory: "Notebook" });
    // Notebook 7 opens it in another browser tab, where it waits to be run.
    if (!panel) return;
    await Promise.all([panel.context.ready, panel.sessionContext.ready]);
    await NotebookActions.runAll(panel.content, panel.sessionContext);
  } catch (error) {
    await showErrorMessage(`${NAME} could not open`, /** @type {Error} */ (error));
  }
}

/**
 * Imported late, because Voilà loads this extension too and has no launcher package.
 * @param {App} app
 */
async function addLauncherCard(app) {
  const found = await import("@jupyterlab/launcher").catch(() => null);
  const launcher = found && (await app.resolveOptionalService(found.ILauncher));
  launcher?.add({ command: COMMAND, category: "Other", rank: 1 });
}

/** The kernel reads the file, so the browser need not download it. */
class UnreadModelFactory extends Base64ModelFactory {
  get name() {
    return FILE_TYPE;
  }

  get fileFormat() {
    return /** @type {any} */ (null);
  }
}

/**
 * "Open With" needs a document widget. This one is gone before its file has loaded: JupyterLab
 * copies a loaded file into .ipynb_checkpoints, and Save All would write the empty model over it.
 * @extends {ABCWidgetFactory<DocumentWidget>}
 */
class ExplorerFactory extends ABCWidgetFactory {
  /** @param {App} app */
  constructor(app) {
    super({ name: NAME, modelName: FILE_TYPE, fileTypes: ["csv", "tsv", "text", FILE_TYPE], readOnly: true });
    this.app = app;
  }

  /** @param {import("@jupyterlab/docregistry").DocumentRegistry.Context} context */
  createNewWidget(context) {
    // The default toolbar lays itself out later, and fails if it has been disposed of by then.
    const widget = new DocumentWidget({ content: new Widget(), context, toolbar: new Toolbar() });
    const { path } = context;
    queueMicrotask(() => {
      // Notebook 7 has disposed of it already, and opens the file again in another browser tab.
      if (widget.isDisposed) return;
      widget.dispose();
      void explore(this.app, PathExt.dirname(path), PathExt.basename(path));
    });
    return widget;
  }
}

/** @type {import("@jupyterlab/application").JupyterFrontEndPlugin<void>} */
export default {
  id: "hds-widgets:plugin",
  description: "Opens data files in the HDS explorer.",
  autoStart: true,
  activate(app) {
    app.docRegistry.addFileType({ name: FILE_TYPE, displayName: "Data", extensions: SUFFIXES.split(" "), fileFormat: "base64" });
    app.docRegistry.addModelFactory(new UnreadModelFactory());
    app.docRegistry.addWidgetFactory(new ExplorerFactory(app));
    for (const createNew of [followPictures, noticeLostKernel, lendCells]) app.docRegistry.addWidgetExtension("Notebook", { createNew });
    app.commands.addCommand(COMMAND, {
      label: NAME,
      caption: "See how well a marker predicts survival over time",
      icon,
      execute: ({ cwd }) => explore(app, String(cwd ?? "")),
    });
    void addLauncherCard(app);
  },
};
