"""A progress bar that leaves nothing behind."""

from typing import Any

from tqdm import tqdm

from ..core.notebook import in_notebook


class Bar(tqdm):
    """A notebook would keep the pink box of whatever went to stderr, so there it is a display."""

    monitor_interval = 0  # tqdm's monitor thread would outlive the work
    _shown: Any = None

    def display(self, msg: str | None = None, pos: int | None = None) -> bool:
        if not in_notebook():
            return bool(super().display(msg, pos))
        from IPython.display import display

        text = str(self) if msg is None else msg
        content = {"text/plain": text} if text else {"text/html": ""}
        if self._shown is None:
            self._shown = display(content, raw=True, display_id=True)
        else:
            self._shown.update(content, raw=True)
        return False  # or tqdm would write a carriage return
