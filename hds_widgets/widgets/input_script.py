"""The script that looks after the keyboard in a widget; ``js/scripts/input.js`` says how."""

import anywidget

from .assets import bundled


class InputScript(anywidget.AnyWidget):
    _esm = bundled("input.js")
