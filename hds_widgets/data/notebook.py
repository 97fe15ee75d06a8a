"""What can be known of the notebook that is running this, without importing IPython."""

import sys
from typing import Any


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def in_notebook() -> bool:
    return hasattr(_shell(), "kernel")


def is_running_a_cell() -> bool:
    """Otherwise a notebook's kernel is answering a widget."""
    return bool(_shell().get_parent().get("msg_type") == "execute_request")


def variable_for(value: object) -> str:
    """The name of one of the user's variables that holds this very object, or ""."""
    variables = dict(getattr(_shell(), "user_ns", {}))
    names = (name for name, held in variables.items() if held is value)
    return next((name for name in names if not name.startswith("_")), "")
