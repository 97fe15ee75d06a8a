"""Formulas, categories, and the tables and arrays that markers come in."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hds_widgets as hw

from ..samples import cohort, data_a, table
from .test_doubts import AWKWARD

PBC = hw.datasets.table("pbc")[:312].assign(event=lambda rows: rows["status"] == 2)


def markers(frame, formula):
    built = hw.Cohort(frame, time="time", event="event", markers=formula)
    return built.to_frame().iloc[:, 3:]


@pytest.mark.parametrize(
    ("formula", "name", "values"),
    [
        ("log(alk.phos)", "log(alk.phos)", np.log(PBC["alk.phos"])),
        ("np.log(`alk.phos`)", "np.log(`alk.phos`)", np.log(PBC["alk.phos"])),
        ("log(Q('alk.phos'))", "log(Q('alk.phos'))", np.log(PBC["alk.phos"])),
        ("I(bili + albumin)", "I(bili + albumin)", PBC["bili"] + PBC["albumin"]),
        ("I((age - 50)^2)", "I((age - 50) ** 2)", (PBC["age"] - 50) ** 2),
        ("age.clip(40, 60)", "age.clip(40, 60)", PBC["age"].clip(40, 60)),
        ("age:alk.phos", "age:alk.phos", PBC["age"] * PBC["alk.phos"]),
        ("factor(trt)", "factor(trt)[T.2.0]", PBC["trt"] == 2),
    ],
)
def test_formulas_as_r_users_write_them(formula, name, values):
    assert_allclose(markers(PBC, formula)[name], values)


@pytest.mark.parametrize(
    "name",
    ["µ", "μ", "Größe", "e\u0301ge", "年龄", "उम्र", "Intercept", "C", "log", "lambda", "x.1"],
)
def test_any_name_can_be_in_a_formula(name):
    found = markers(PBC.rename(columns={"bili": name}), f"{name} + log({name})")
    assert list(found) == [name, f"log({name})"]
    assert_allclose(found, np.column_stack([PBC["bili"], np.log(PBC["bili"])]))


def test_the_two_letters_mu_are_one():
    assert_allclose(
        markers(PBC.rename(columns={"bili": "\u00b5"}), "I(\u03bc)").squeeze(), PBC["bili"]
    )


def test_a_dotted_name_in_a_file():
    assert list(markers(AWKWARD / "dotted_name.csv", "ph.score + site")) == ["ph.score", "site"]


@pytest.mark.parametrize(
    ("formula", "remedy"),
    [
        ("age + age^2", "I(age**2)"),
        ("age + age**2", "I(age**2)"),
        ("log(bili)^3", "I(log(bili)**3)"),
        ("age*age", "I(age**2)"),
        ("(age + bili)*age", "I(age**2)"),
        ("-age + bili", "I(-age)"),
        ("bili - albumin", "I(bili - albumin)"),
        ("bili/albumin", "I(bili / albumin)"),
        ("log(alk.fos)", "no column 'alk.fos'"),
        ("`alk phos` + age", "no column 'alk phos'"),
    ],
)
def test_no_term_vanishes(formula, remedy):
    with pytest.raises(hw.DataError) as caught:
        markers(PBC, formula)
    assert remedy in str(caught.value)


@pytest.mark.parametrize(
    ("formula", "width"),
    [("(age + bili)^2", 3), ("age*bili - age:bili", 2), ("age - 1", 1), ("sex/age", 3)]
    + [(f"{spline}(log(bili), df=4)", 4) for spline in ("bs", "cr", "ns")]
    + [("poly(age, 2)", 2)],
)
def test_the_algebra_of_terms_and_splines(formula, width):
    assert markers(PBC, formula).shape == (312, width)


def test_ns_spans_the_natural_splines_with_knots_at_quantiles():
    x = PBC["bili"].to_numpy()
    knots = np.quantile(x, [0, 1 / 3, 2 / 3, 1])
    # The truncated power basis, in which the second derivative vanishes at both ends.
    cubes = [(np.maximum(x - k, 0) ** 3) / (knots[-1] - k) for k in knots[:-1]]
    basis = np.column_stack([x**0, x, cubes[0] - cubes[2], cubes[1] - cubes[2]])
    found = markers(PBC, "ns(bili, df=3)").to_numpy()
    assert_allclose(basis @ np.linalg.lstsq(basis, found)[0], found, atol=1e-8)


@pytest.mark.parametrize("formula", ["C(id)", "C(a):C(b)", "bs(id, df=50000)"])
def test_too_many_terms_are_refused_before_they_are_made(formula, monkeypatch):
    monkeypatch.setattr("formulaic.model_matrix", lambda *_, **__: pytest.fail("made"))
    number = np.arange(100_000)
    frame = pd.DataFrame(
        {"time": number, "event": 1, "id": number, "a": number % 47, "b": number % 49}
    )
    with pytest.raises(hw.DataError, match="limit of 200"):
        markers(frame, formula)


@pytest.mark.parametrize(
    ("words", "names"),
    [
        (["AA", "Aa", "aa"], ["g[Aa]", "g[aa]"]),
        (["A/A", "A/a", "a/a"], ["g[A/a]", "g[a/a]"]),
        (["B", "b", "B"], ["g[b]"]),
        (["Male", "male ", "FEMALE"], ["g[Male]"]),
        (["II", "ii", "I"], ["g[II]"]),
        (["<=20", "20-50", ">50"], ["g[<=20]", "g[>50]"]),
    ],
)
def test_letter_case_tells_genotypes_apart_and_nothing_else(words, names):
    assert list(markers(data_a().assign(g=words * 2), ["g"])) == names


def test_values_below_a_detection_limit_are_not_categories():
    with pytest.raises(hw.DataError, match=r"detection limit: '<1.5' in row 0"):
        cohort(data_a().assign(m=["<1.5"] * 4 + [2.1, 3.4]))


FRAME = table()
X = FRAME[["m", "z"]]
Y = np.array(list(zip(FRAME["event"], FRAME["time"], strict=True)), [("dead", "?"), ("days", "f8")])
OUTCOME = {"time": "time", "event": "event"}


def assert_is_the_table(found):
    expected = cohort(FRAME, ["m", "z"]).rows
    for part in ("stop", "event", "markers"):
        assert_array_equal(getattr(found.rows, part), getattr(expected, part))


@pytest.mark.parametrize(
    ("data", "arguments"),
    [
        ((X, Y), {}),
        ((X.to_numpy(), Y), {}),
        ((X.to_numpy(), Y), {"time": "days", "event": "dead", "markers": [0, 1]}),
        ((X.to_numpy(), Y), {"markers": "x0 + x1"}),
        ((X.to_numpy(), FRAME[["time", "event"]].to_numpy(float)), {"time": "y0", "event": "y1"}),
        (
            FRAME[["time", "event", "m", "z"]].to_numpy(float),
            {"time": 0, "event": 1, "markers": [2, 3]},
        ),
        (None, {"time": Y["days"], "event": Y["dead"], "markers": X.to_numpy()}),
        (None, {"time": FRAME["time"], "event": list(Y["dead"]), "markers": X}),
    ],
)
def test_arrays(data, arguments):
    assert_is_the_table(hw.Cohort(data, **arguments))


@pytest.mark.parametrize("seed", range(4))
def test_a_permuted_outcome_is_aligned_or_refused(seed):
    named = FRAME.set_axis([f"P{row}" for row in FRAME.index])
    outcome = named[["time", "event"]].sample(frac=1, random_state=seed)
    assert_is_the_table(hw.Cohort((named[["m", "z"]], outcome), **OUTCOME))
    fresh = outcome.reset_index(drop=True)
    for pair in ((X, FRAME[["time", "event"]].sort_values("time")), (named[["m", "z"]], fresh)):
        with pytest.raises(hw.DataError, match="different indexes"):
            hw.Cohort(pair, **OUTCOME)


@pytest.mark.parametrize("seed", range(4))
def test_row_order_and_index_change_nothing(seed):
    random = np.random.default_rng(seed)
    shuffled = FRAME.sample(frac=1, random_state=seed)
    for index in (shuffled.index, random.permutation(len(FRAME)), [7] * len(FRAME)):
        assert_is_the_table(cohort(shuffled.set_axis(index), ["m", "z"]))
