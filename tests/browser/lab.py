"""A Jupyter server on loopback and a page that drives it. Benchmarks use these too."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]
EXTENSION = Path(__file__).parents[2] / "js/labextension"
NO_NEWS = '{"fetchNews": "false", "checkForUpdates": false}'


@contextmanager
def chromium():
    """The Chromium on PATH, or else Playwright's own. Without either, this fails."""
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield browser
        browser.close()


class Server:
    """JupyterLab, Notebook 7 and Voilà, all on one server, with settings of its own.

    It can be started again on the same folder. Unless ``python`` is another environment's, it loads
    this checkout's extension, and not the copy that was made at installation.
    """

    def __init__(self, folder, python=sys.executable):
        self.folder, self.token = Path(folder) / "work", secrets.token_hex(16)
        self.folder.mkdir(parents=True, exist_ok=True)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        private = {
            name: str(Path(folder) / name)
            for name in (
                "JUPYTER_CONFIG_DIR",
                "JUPYTER_DATA_DIR",
                "JUPYTER_RUNTIME_DIR",
                "IPYTHONDIR",
            )
        }
        self.settings = (
            Path(private["JUPYTER_CONFIG_DIR"]) / "lab/user-settings/@jupyterlab/apputils-extension"
        )
        self.settings.mkdir(parents=True, exist_ok=True)
        (self.settings / "notification.jupyterlab-settings").write_text(NO_NEWS)
        options = [
            "--ip=127.0.0.1", f"--port={self.port}", "--no-browser", "--allow-root", "--expose-app-in-browser",
            f"--IdentityProvider.token={self.token}", "--LabApp.extension_manager=readonly",
            "--JupyterNotebookApp.expose_app_in_browser=True",
        ]  # fmt: skip
        path = f"{Path(python).parent}{os.pathsep}{os.environ['PATH']}"
        environment = {**os.environ, **private, "PATH": path}
        if python == sys.executable:
            first = Path(folder) / "first"
            shutil.copytree(EXTENSION, first / "labextensions/hds-widgets", dirs_exist_ok=True)
            environment["JUPYTER_PATH"] = str(first)
        environment.pop("MPLBACKEND", None)
        self.log = Path(folder) / "server.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [python, "-m", "jupyterlab", *options],
                cwd=self.folder,
                env=environment,
                stdout=log,
                stderr=log,
            )

    def url(self, path):
        return f"http://127.0.0.1:{self.port}/{path}{'&' if '?' in path else '?'}token={self.token}"

    def request(self, path, method="GET"):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(urllib.request.Request(self.url(path), method=method)) as response:
            return response.read()

    def __enter__(self):
        for _ in range(300):
            try:
                self.request("api/status")
            except urllib.error.URLError:
                time.sleep(0.2)
            else:
                return self
        self.__exit__()
        raise RuntimeError(f"Jupyter did not start:\n{self.log.read_text()}")

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(30)

    def write(self, *cells):
        notebook = nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell(cell) for cell in cells]
        )
        notebook.metadata.kernelspec = {
            "name": "python3",
            "display_name": "Python 3",
            "language": "python",
        }
        name = f"n{secrets.token_hex(3)}.ipynb"
        nbformat.write(notebook, self.folder / name)
        return name


class Screen:
    """One browser page at projector size."""

    def __init__(self, browser, server, width=1366, height=768):
        self.server, self.errors = server, []
        self.context = browser.new_context(
            viewport={"width": width, "height": height},
            permissions=["clipboard-read", "clipboard-write"],
        )
        self.context.route(
            lambda url: url.startswith("http") and "//127.0.0.1:" not in url,
            lambda route: route.fulfill(body=""),
        )
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on(
            "console", lambda message: message.type == "error" and self.errors.append(message.text)
        )

    def close(self):
        self.context.close()
        for kernel in json.loads(self.server.request("api/kernels")):
            self.server.request(f"api/kernels/{kernel['id']}", "DELETE")

    def command(self, name, **arguments):
        self.page.evaluate(
            "([name, args]) => { jupyterapp.commands.execute(name, args) }", [name, arguments]
        )

    def save_widget_state(self, wanted):
        """The setting takes a moment, and outlasts the page."""
        name = "@jupyter-widgets/jupyterlab-manager:saveWidgetState"
        is_on = f"jupyterapp.commands.isToggled({name!r})"
        if self.page.evaluate(is_on) != wanted:
            self.command(name)
        self.page.wait_for_function(is_on if wanted else f"!{is_on}")

    def open(self, name, app="lab"):
        if app == "voila":
            self.page.goto(self.server.url(f"voila/render/{name}"))
            return
        route = f"lab/workspaces/w{secrets.token_hex(3)}/tree" if app == "lab" else "notebooks"
        self.page.goto(self.server.url(f"{route}/{name}"))
        self.wait_until_idle()
        if app == "lab":
            self.page.evaluate("jupyterapp.restored.then(() => jupyterapp.shell.collapseLeft())")

    def wait_until_idle(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'",
            timeout=60_000,
        )

    def run(self, *cells, app="lab"):
        self.open(self.server.write(*cells), app)
        if app != "voila":
            self.command("notebook:run-all-cells")
        self.page.wait_for_selector(".hds", timeout=60_000)

    def evaluate(self, expression):
        """The repr of a Python expression in the notebook's kernel."""
        return self.page.evaluate(
            """async (expression) => {
                const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
                const reply = await kernel.requestExecute({code: "", user_expressions: {value: expression}}).done;
                const value = reply.content.user_expressions.value;
                return value.data?.["text/plain"] ?? value.evalue;
            }""",
            expression,
        )

    def eventually(self, expression):
        for _ in range(600):
            result = self.evaluate(f"bool({expression})")
            if result == "True":
                return
            time.sleep(0.1)
        raise AssertionError(f"{expression} stayed {result}")

    def theme(self, name):
        self.command("apputils:change-theme", theme=f"JupyterLab {name}")
        self.page.wait_for_selector(
            f"body[data-jp-theme-name='JupyterLab {name}']", state="attached"
        )
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def plot(self, label):
        return self.page.locator(f".hds-plot:visible:has(canvas[aria-label^={label!r}])").first

    def shapes(self, label):
        """The outlines of a plot's lines."""
        return (
            self.plot(label)
            .locator("path.line")
            .evaluate_all("paths => paths.map(p => p.getAttribute('d'))")
        )

    def pixels(self, label):
        return (
            self.plot(label).locator(".hds-layer canvas").evaluate("canvas => canvas.toDataURL()")
        )

    @contextmanager
    def changes(self, read, *arguments):
        before = read(*arguments)
        yield
        for _ in range(200):
            if read(*arguments) != before:
                return
            self.page.wait_for_timeout(50)
        raise AssertionError(f"{arguments} did not change")

    def handle(self, label):
        return self.page.locator(
            f".widget-slider:visible:has(label:text-matches({label!r})) .noUi-handle"
        ).first

    def drag(self, start, by, steps=6, release=True):
        """From a point or the middle of an element."""
        if not isinstance(start, tuple):
            start.scroll_into_view_if_needed()
            box = start.bounding_box()
            start = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(start[0] + by[0], start[1] + by[1], steps=steps)
        if release:
            self.page.mouse.up()

    def point(self, label, layer, x, y):
        """The pixel of a data point; ``layer`` is a Python expression for the plot's layer."""
        (top, right, bottom, left), (x0, x1, y0, y1) = eval(
            self.evaluate(f"{layer}.margin, {layer}.domain")
        )
        box = self.plot(label).bounding_box()
        across = left + (x - x0) / (x1 - x0) * (box["width"] - left - right)
        down = top + (y1 - y) / (y1 - y0) * (box["height"] - top - bottom)
        return box["x"] + across, box["y"] + down

    def tab(self, title):
        self.page.locator(f".hds .lm-TabBar-tab:has-text({title!r})").first.click()
