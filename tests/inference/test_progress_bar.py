from unittest.mock import Mock

from hds_widgets.inference.progress_bar import Bar


def test_in_a_notebook_it_is_a_display_that_ends_empty(monkeypatch, capsys):
    monkeypatch.setattr("hds_widgets.inference.progress_bar.in_notebook", lambda: True)
    monkeypatch.setattr("IPython.display.display", display := Mock())
    with Bar(total=2, leave=False, mininterval=0) as bar:
        bar.update(1)
    shown = [call.args[0] for call in display.return_value.update.call_args_list]
    assert "1/2" in shown[0]["text/plain"] and shown[-1] == {"text/html": ""}
    assert capsys.readouterr().err == ""
