import pytest
from pandas.testing import assert_frame_equal

import hds_widgets as hw

from ..data.test_causes import PBC


@pytest.mark.slow
def test_the_ranking_and_its_explorer_have_the_cause_weights_and_strata():
    table = PBC.rename(columns={"w": "<w>"})
    arguments = {"time": "time", "event": "status", "event_value": 2, "markers": ["bili", "age"]}
    arguments |= {"competing_value": 1, "cause": 1, "weight": "<w>", "strata": "sex"}
    ranking = hw.MarkerScreen(table, **arguments)
    assert_frame_equal(ranking.results, hw.screen(table, **arguments))
    heading = ranking.children[1].children[0].value
    assert "the event is status 1" in heading and "weighted by &lt;w&gt;" in heading
    ranking.marker = "age"
    assert "19 events (status 1) · 125 competing · weighted · 2 strata" in repr(ranking.explorer)
    ranking.close()
