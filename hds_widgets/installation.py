"""The usual causes of a blank widget."""

import json
import sys
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

Finding = tuple[bool, str]

OLDEST = {
    "ipywidgets": (8, 1),
    "bqplot": (0, 13),
    "anywidget": (0, 9),
    "jupyterlab": (4, 0),
    "ipykernel": (6, 0),
}
EXTENSIONS = {
    "@jupyter-widgets/jupyterlab-manager": "jupyterlab_widgets",
    "bqplot": "bqplot",
    "bqscales": "bqscales",
    "anywidget": "anywidget",
    "hds-widgets": "hds_widgets",
}
PIP = f"{sys.executable} -m pip install"


def _package(name: str, oldest: tuple[int, int]) -> Finding:
    try:
        found = version(name)
    except PackageNotFoundError:
        return False, f"{name} is not installed. Run: {PIP} {name}"
    if tuple(int(part) for part in found.split(".")[:2] if part.isdigit()) < oldest:
        return False, f"{name} {found} is too old. Run: {PIP} --upgrade {name}"
    return True, f"{name} {found}"


def _extension(name: str, package: str) -> Finding:
    from jupyter_core.paths import jupyter_config_path, jupyter_path

    manifests = (Path(folder) / name / "package.json" for folder in jupyter_path("labextensions"))
    manifest = next((path for path in manifests if path.is_file()), None)
    if manifest is None:
        return (
            False,
            f"The extension {name} is missing. Install {package} again, where JupyterLab is installed.",
        )
    for folder in jupyter_config_path():
        settings = Path(folder) / "labconfig" / "page_config.json"
        if settings.is_file() and json.loads(settings.read_text("utf-8")).get(
            "disabledExtensions", {}
        ).get(name):
            return (
                False,
                f"The extension {name} is disabled. Run: jupyter labextension enable {name}",
            )
    if (
        not manifest.resolve().is_relative_to(Path(sys.prefix).resolve())
        and (Path(sys.prefix) / "share/jupyter/labextensions" / name).is_dir()
    ):
        return (
            False,
            f"Another copy of the extension {name} comes first: {manifest.parent}. Remove it.",
        )
    return True, f"extension {name} {json.loads(manifest.read_text('utf-8'))['version']}"


def _kernel() -> Finding:
    from jupyter_client.kernelspec import NoSuchKernel, get_kernel_spec

    remedy = f"Run: {sys.executable} -m ipykernel install --sys-prefix"
    try:
        program = Path(get_kernel_spec("python3").argv[0])
    except NoSuchKernel:
        return False, f"There is no python3 kernel. {remedy}"
    if program.is_absolute() and program.parent != Path(sys.executable).parent:
        return False, f"The python3 kernel runs another Python, {program}. {remedy}"
    return True, "the python3 kernel runs this Python"


def findings() -> list[Finding]:
    """Each check, as whether it passed and what to tell the user."""
    results = [_package(name, oldest) for name, oldest in OLDEST.items()]
    if all(passed for passed, _ in results):
        results += [*(_extension(name, package) for name, package in EXTENSIONS.items()), _kernel()]
    return results
