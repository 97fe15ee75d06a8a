"""The call that "Keep settings" writes, without a browser."""

import linecache
import warnings
from itertools import count

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import hds_widgets as hw
from hds_widgets.data.literals import literal
from hds_widgets.widgets.keeping.rewriting import as_python
from hds_widgets.widgets.state import TRAITS

from .. import samples
from ..charts import clinic

FRAME = samples.table(n=90).assign(y=lambda frame: np.exp(frame["z"] / 2 + frame["m"] ** 2 / 9))
OUTCOME = 'time="time", event="event"'
NAMES = count()


class Shell:
    """As much of IPython as the cells here need."""

    def __init__(self, variables):
        self.user_ns, self.magics = variables, {}

    def register_magic_function(self, function, kind):
        self.magics[function.__name__] = function

    # Its frame must count as IPython's.
    run_line_magic = eval(
        "lambda self, name, line: self.magics[name](line) if name in self.magics else None",
        {"__name__": "IPython"},
    )


@pytest.fixture
def run(nothing_is_left):
    """Runs a cell as IPython does, and gives its variables."""
    made = []

    def run_cell(cell, **variables):
        name, python = f"<cell {next(NAMES)}>", as_python(cell)
        linecache.cache[name] = len(python), None, python.splitlines(keepends=True), name
        variables = {"hw": hw, "df": FRAME, "cohort": samples.cohort(FRAME, ["m"]), **variables}
        hw.load_ipython_extension(shell := Shell(variables))
        variables["get_ipython"] = lambda: shell
        made.append(variables)
        exec(compile(python, name, "exec"), variables)
        return variables

    yield run_cell
    for variables in made:
        for value in variables.values():
            if isinstance(value, hw.Explorer | hw.MarkerScreen):
                value.close()


def kept(explorer, cell):
    return explorer.keeper._kept_in(cell)


def choose_again(explorer, **changes):
    explorer.tabs.selected_index = explorer.tabs.titles.index("Data")
    form = explorer.tabs.children[-1].children[0]
    form.choose(**changes)
    form.go.click()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("ex = hw.explore(cohort)", "ex = hw.explore(cohort, time=0.5)"),
        ("ex = hw.Explorer(data=cohort, time=1)\nex", "ex = hw.Explorer(data=cohort, time=0.5)\nex"),
        (
            f"ex = hw.explore(df[:80] , {OUTCOME}, markers=M)",
            f"ex = hw.explore(df[:80], {OUTCOME}, markers=M, cursor=0.5)",
        ),
        (
            "\n%time 1\n# hw.explore(cohort)\nµ = 'é😀 hw.explore(cohort)'; ex = hw.explore(cohort)  # ü\n",
            "\n%time 1\n# hw.explore(cohort)\nµ = 'é😀 hw.explore(cohort)'; ex = hw.explore(cohort, time=0.5)  # ü\n",
        ),
        (
            "a = hw.explore(cohort)\nex = hw.explore(cohort)",
            "a = hw.explore(cohort)\nex = hw.explore(cohort, time=0.5)",
        ),
        (
            "from hds_widgets import explore as go\nif True:\n    ex = go(cohort, seed=len(M) - 1)",
            "from hds_widgets import explore as go\nif True:\n    ex = go(cohort, seed=len(M) - 1, time=0.5)",
        ),
        (
            "ex = hw.explore(  # why\n    cohort,  # mine\n    # next\n    time=len(M),\n)",
            "ex = hw.explore(\n    # why\n    cohort,  # mine\n    # next\n    time=0.5,  # was: time=len(M)\n)",
        ),
        (
            "ex = hw.explore(cohort, **{'seed': len(M)})",
            "ex = hw.explore(cohort, **{'seed': len(M)}, time=0.5)",
        ),
        (
            "ex = hw.explore(cohort, **dict(seed=1, time=1))",
            "ex = hw.explore(\n    cohort,\n    # was: **dict(seed=1, time=1)\n    seed=1, time=0.5,\n)",
        ),
        (
            "ex = hw.explore(time=df.time, event=df.event, markers=df[M])",
            "ex = hw.explore(time=df.time, event=df.event, markers=df[M], cursor=0.5)",
        ),
        (
            f"ex = hw.explore((df[M], df[['time', 'event']]), {OUTCOME})",
            f"ex = hw.explore(\n    (df[M], df[['time', 'event']]), {OUTCOME}, cursor=0.5,\n)",
        ),
        (
            "hw = 3\nex = %hds --time time --markers m --event event df",
            "import hds_widgets\nhw = 3\nex = hds_widgets.explore(\n"
            '    df, time="time", event="event", markers=["m"], cursor=0.5,\n)',
        ),
    ],
)  # fmt: skip
def test_only_what_has_changed_is_rewritten(run, before, after):
    explorer = run(before, M=["m"])["ex"]
    explorer.time = 0.5
    assert kept(explorer, before).cell == after
    assert kept(explorer, after).cell == after
    assert run(after, M=["m"])["ex"].time == 0.5


@pytest.mark.parametrize(
    ("ran", "now"),
    [
        ("for _ in [1]:\n    ex = hw.explore(cohort)", None),
        ("(ex,) = [hw.explore(cohort) for _ in [1]]", None),
        ("(ex,) = list(map(hw.explore, [cohort]))", None),
        ("def f():\n    return hw.explore(cohort)\nex = f()", None),
        ("ex = hw.explore(cohort)\nold = ex\nex = hw.explore(cohort)", "ex = hw.explore(cohort)"),
        ("ex = hw.explore(*[cohort])", None),
        ("ex = hw.explore(cohort, time=(t := 1))", None),
        ("ex = hw.explore(cohort)", "ex"),
        ("ex = hw.explore(cohort)", "ex = hw.explore(other)"),
        ("ex = hw.explore(cohort)", "ex = hw.explore(cohort)\nif"),
        ("ex = hw.explore(cohort)", "ex = hw.explore(cohort)\nex = hw.explore(cohort)"),
        ("ex = hw.explore(cohort)", "%%writefile a.py\nex = hw.explore(cohort)"),
    ],
)
def test_a_call_that_is_not_certain_is_shown_to_copy(run, ran, now):
    explorer = run(ran)["ex"]
    explorer.time = 0.5
    outcome = kept(explorer, now or ran)
    assert outcome.cell is None and outcome.call == "hw.explore(cohort, time=0.5)"


def test_a_table_is_never_spelled_out(run):
    explorer = run(cell := f"ex = hw.explore(**dict(data=df, {OUTCOME}, markers=['m'], seed=1))")[
        "ex"
    ]
    explorer.seed = 0
    outcome = kept(explorer, cell)
    assert outcome.cell is None and outcome.call == f'hw.explore(frame, {OUTCOME}, markers=["m"])'


def test_edits_elsewhere_an_undo_and_later_lines(run):
    first = "ex = hw.explore(cohort)\nex.seed = 2"
    explorer = run(first)["ex"]
    outcome = kept(explorer, f"x = 1\n{first}")
    assert outcome.cell == "x = 1\nex = hw.explore(cohort, seed=2)\nex.seed = 2"
    assert "still set seed" in outcome.words
    explorer.seed, explorer.estimator, explorer.marker_bandwidth = 0, "graphical", hw.Normalised(1)
    for cell in (first, outcome.cell):
        assert kept(explorer, cell).cell.endswith(
            '    cohort, estimator="graphical", marker_bandwidth=hw.Normalised(1.0),\n)\nex.seed = 2'
        )


def test_the_set_up_step_names_the_file_as_the_notebook_finds_it(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = 'a"); print("\\.csv'
    FRAME.rename(columns={"m": name}).to_csv(name, index=False)
    explorer = run(cell := "ex = hw.explore(seed=1)")["ex"]
    explorer.setup.path.value = name
    explorer.setup.choose(time="time", event="event", event_value=[1], markers=[name])
    explorer.setup.go.click()
    cell = kept(explorer, cell).cell
    assert str(tmp_path) not in cell
    again = run(cell)["ex"]
    assert again.seed == 1 and again.cohort.to_frame().equals(explorer.cohort.to_frame())


@pytest.mark.parametrize(
    ("value", "back"),
    [
        (np.str_('it\'s "x"\n\u2028'), 'it\'s "x"\n\u2028'),
        ([np.int8(1), np.float32(0.5), np.True_, -np.inf], [1, 0.5, True, -np.inf]),
        ({("a",): pd.Timestamp("2020-01-02")}, {("a",): "2020-01-02"}),
        (1e22, 1e22),
    ],
)
def test_literals(value, back):
    assert eval(literal(value), {}) == back


OPTIONS = {
    "competing_value": [[], ["other death"]],
    "cause": ["other death"],
    "estimator": ["smooth", "nonparametric", "graphical", "cox", "local_cox", "risk_set"],
    "marker_bandwidth": [0.7, "auto"],
    "time_bandwidth": [2.5, "auto"],
    "time": [2, 1 + 1 / 3],
    "marker_value": [0.1],
    "kernel": ["box", "biweight"],
    "bias_correction": [False],
    "nearest": [True],
    "score": ["apparent", "cross-validated"],
    "shuffle": [True],
    "seed": [4],
    "band": ["none", "simultaneous", "noise"],
    "show_events": [True],
    "show_baseline": [True],
    "show_causes": [True],
    "definition": ["incident/dynamic", "interval/dynamic", "incident/static"],
    "second_time": [1.1],
    "controls": ["event_free"],
    "measure": ["brier"],
    "rule": ["schoenfeld"],
    "compared": [(["age"], ["m"])],
    "models": [{"Both": ["m", "age"], "Curved": "m + I(age**2)"}],
    "validation": ["external"],
    "against": [None],
    "compared_measure": ["ipa", "markers"],
    "show_contrast": [True],
    "compared_groups": [("surgery", "drug")],
    "refit": [False],
    "coefficient": [1],
}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_any_settings_come_back(run, seed):
    assert set(OPTIONS) == TRAITS
    random = np.random.default_rng(seed)
    arguments = {**clinic.OUTCOME, "markers": ["m", "age"], "group": "arm"}
    variables = {"df": clinic.table()[:250], "given": arguments}
    cell = f"ex = hw.explore({'df, **given' if seed % 2 else 'hw.Cohort(df, **given)'})"
    explorer = run(cell, **variables)["ex"]
    assert kept(explorer, cell).cell == cell
    explorer.competing_value = ["other death"]
    explorer.tabs.selected_index = seed % 2
    with explorer.redraws.batch():
        for name in random.permutation(list(OPTIONS))[: 6 + 4 * seed]:
            if name != "cause" or explorer.competing_value:
                setattr(explorer, name, OPTIONS[name][random.integers(len(OPTIONS[name]))])
    again = run(kept(explorer, cell).cell, **variables)["ex"]
    has_second = explorer.definition in ("interval/dynamic", "incident/static")
    unused = set() if has_second else {"second_time"}
    for name in TRAITS - unused - {"competing_value"}:
        assert repr(getattr(again, name)) == repr(getattr(explorer, name)), name
    assert again._automatic == explorer._automatic
    assert again.tabs.selected_index == explorer.tabs.selected_index
    assert again.view.original.statuses == explorer.view.original.statuses
    assert again.view.hds.curve().to_frame().equals(explorer.view.hds.curve().to_frame())
    assert again.information.estimate_ == explorer.information.estimate_


def test_other_markers_keep_what_still_means_the_same(run):
    cell = f"ex = hw.explore(df, {OUTCOME}, markers=['m', 'z'], score='cross-validated')"
    explorer = run(cell)["ex"]
    explorer.time, explorer.time_bandwidth = 0.5, 0.8
    explorer.marker_bandwidth, explorer.marker_value = 0.77, 0.123
    choose_again(explorer, name="Trial")
    assert (explorer.marker_bandwidth, explorer.marker_value) == (0.77, 0.123)
    choose_again(explorer, markers=["y"])
    assert explorer.score == "apparent"
    choose_again(explorer, markers=["m", "y"])
    assert (explorer.time, explorer.time_bandwidth, explorer.score) == (0.5, 0.8, "cross-validated")
    assert "marker_" not in explorer.call() and 'markers=["m", "y"]' in explorer.call()
    choose_again(explorer, time="y", markers=["m"])
    assert "cursor" not in explorer.call() and "bandwidth" not in explorer.call()


def test_some_markers_of_a_cohort(run):
    variables = {"cohort": samples.cohort(FRAME, ["m", "y"])}
    cell = "ex = hw.explore(cohort, markers=['y'], log=['y'])"
    explorer = run(cell, **variables)["ex"]
    assert explorer.cohort.marker_names == ("log(y)",)
    assert kept(explorer, cell).cell == cell


def test_the_code_of_a_screened_marker_runs_and_prints(run, capsys):
    variables = run(f"ranking = hw.MarkerScreen(df[:80], {OUTCOME}, progress=False)")
    ranking = variables["ranking"]
    ranking.marker = "m"
    copied = run(ranking.explorer.code() + f"ex = {ranking.explorer.call()}")
    assert repr(ranking.explorer.curve) in capsys.readouterr().out
    assert_array_equal(copied["ex"].curve.upper, ranking.explorer.curve.upper)


@pytest.mark.slow
@pytest.mark.parametrize("band", ["pointwise", "simultaneous"])
def test_the_curve_has_the_interval_on_the_screen(run, band):
    explorer = run(f"ex = hw.explore(cohort, estimator='risk_set', band={band!r})")["ex"]
    curve = explorer.curve
    assert band in curve.interval
    assert_array_equal(curve.upper, explorer.scene.banded_curve().upper)
    assert_array_equal(curve.upper, run(explorer.code())["curve"].upper)


def test_a_warning_names_the_users_line_or_stays_in_the_explorer(run, monkeypatch):
    cell = f"ex = hw.explore(df, {OUTCOME}, markers=['m'], event_value=[1, 7])"
    with warnings.catch_warnings(record=True, action="always", category=hw.DataWarning) as caught:
        run(cell)
    (one,) = caught
    assert one.filename.startswith("<cell") and "7 never occurs" in str(one.message)
    monkeypatch.setattr("hds_widgets.widgets.explorer.in_notebook", lambda: True)
    with warnings.catch_warnings(record=True, action="always", category=hw.DataWarning) as caught:
        (caution,) = run(cell)["ex"].keeper.cautions
    assert "7 never occurs" in caution and not caught


def test_groups_that_are_intervals(run):
    frame = FRAME.assign(half=pd.qcut(FRAME["z"], 2))
    cell = f"ex = hw.explore(df, {OUTCOME}, markers=['m'], group='half')"
    explorer = run(cell, df=frame)["ex"]
    explorer.compared_groups = halves = tuple(map(str, frame["half"].cat.categories))
    assert run(kept(explorer, cell).cell, df=frame)["ex"].compared_groups == halves
    copied = run(explorer.code(), df=frame)["group_ratio"]
    assert_array_equal(copied.estimate, explorer.group_ratio.estimate)
