"""The last step: what is wrong, or else the cohort's counts and curve, and the Explore button."""

from collections.abc import Callable
from html import escape

import ipywidgets

from ...charts.follow_up import follow_up_chart, follow_up_counts, follow_up_sentence
from ...data.cohort import Cohort
from ..bqplot_renderer import Plot
from ..card import Card
from ..parts import set_class, styled
from ..private import PrivateHTML

HEIGHT = 170


def described(cohort: Cohort) -> str:
    counts = escape(" · ".join(follow_up_counts(cohort)))
    return (
        f"<div><b>{counts}</b></div><div>{escape(follow_up_sentence(cohort))}</div>"
        + cohort.audit._repr_html_(name_rows=True)
    )


class Check(ipywidgets.Box):
    def __init__(self, pressed: Callable[[str], None] | None = None) -> None:
        self.audit = PrivateHTML(pressed)
        self.card = Card(Plot("Outcome of the whole cohort", HEIGHT))
        self.card.add_class("hds-curve").add_class("hds-folded")
        self.go = ipywidgets.Button(description="Explore", button_style="primary", disabled=True)
        super().__init__([self.audit, self.card, self.go], **styled("check"))

    def show(self, html: str, cohort: Cohort | None = None) -> None:
        """Without a cohort there is no curve, and nothing to explore."""
        self.go.disabled = cohort is None
        self.audit.value = html if cohort is None else described(cohort) + html
        if cohort is not None:
            self.card.draw(follow_up_chart(cohort))
        set_class(self.card, "folded", cohort is None)
