"""A result that a notebook shows as a picture."""

from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Pictured:
    SIZE: ClassVar[tuple[float, float]] = (6.4, 3.7)

    def plot(self, ax: "Axes | None" = None, **line_style: Any) -> "Axes":
        """Draw with matplotlib, on ``ax`` or in a new figure."""
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.subplots(figsize=self.SIZE, layout="constrained")[1]
        self._draw(ax, **line_style)
        ax.spines[["top", "right"]].set_visible(False)
        ax.legend(frameon=False, fontsize="small")
        return ax

    def _draw(self, ax: "Axes", **line_style: Any) -> None:
        raise NotImplementedError

    def _repr_png_(self) -> bytes:
        from matplotlib.figure import Figure

        from .matplotlib_renderer import png

        figure = Figure(figsize=self.SIZE, layout="constrained")
        self.plot(figure.subplots())
        return png(figure)
