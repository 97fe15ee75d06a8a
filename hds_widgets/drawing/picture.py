"""A result that a notebook shows as a picture."""

from typing import TYPE_CHECKING, Any

from .description import Chart

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Pictured:
    def chart(self) -> Chart:
        """What ``plot`` draws, as plain data."""
        raise NotImplementedError

    def plot(self, ax: "Axes | None" = None, **line_style: Any) -> "Axes":
        """Draw with matplotlib.

        Parameters
        ----------
        ax : Axes, optional
            Where to draw; by default in a new figure. Several results can share one.
        **line_style
            matplotlib's options for the line, such as ``color`` or ``label``.

        Returns
        -------
        Axes
            The axes drawn on.
        """
        from .matplotlib_renderer import overlay, size_of

        chart = self.chart()
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.subplots(figsize=size_of(chart), layout="constrained")[1]
        overlay(ax, chart, **line_style)
        return ax

    def _repr_png_(self) -> bytes:
        from .matplotlib_renderer import figure_bytes, render

        return figure_bytes(render(self.chart()), "png", dpi=100)
