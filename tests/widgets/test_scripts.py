import anywidget

import hds_widgets as hw
from hds_widgets.widgets.tabs import TABS


def test_no_script_is_sent_anything_once_it_is_made(monkeypatch):
    sent = []
    monkeypatch.setattr(
        anywidget.AnyWidget,
        "_send",
        lambda script, message, **_: script.comm and sent.append(message),
    )
    table = hw.datasets.table("pbc")[:312]
    explorer = hw.explore(
        table, time="time", event="status", event_value=2, markers=["bili", "age"]
    )
    explorer.competing_value = [1]
    for index in range(len(TABS) + 1):
        explorer.tabs.selected_index = index
        explorer.shuffle = not explorer.shuffle
    explorer.close()
    assert sent == []
