"""From column names or a formula to a matrix of markers."""

from collections.abc import Hashable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from .arrays import Floats, Ints
from .columns import column, marker_values
from .errors import DataError, counted, listing
from .formulas import MarkerFormula
from .roles import MarkerSpec
from .wording import field, say

MAX_MARKERS = 200
MAX_CELLS = 200_000_000


def normalise(frame: pd.DataFrame, markers: MarkerSpec) -> MarkerSpec:
    """A string that is a column's name is that column, not a formula."""
    if isinstance(markers, str):
        return [markers] if markers in frame.columns else markers
    return list(markers)


def marker_columns(frame: pd.DataFrame, markers: MarkerSpec) -> list[Hashable]:
    """The columns that the markers are made of."""
    names = MarkerFormula(markers, frame).columns if isinstance(markers, str) else list(markers)
    if not names:
        raise DataError(
            "No marker was named. "
            + say("Give markers= a list of columns or a formula.", "Tick at least one.")
        )
    if len(set(names)) < len(names):
        twice = {name for name in names if names.count(name) > 1}
        raise DataError(f"Marker {listing(map(repr, twice))} is listed twice. List it once.")
    _check_size(len(frame), len(names))
    return names


def read_covariates(frame: pd.DataFrame, names: list[Hashable]) -> pd.DataFrame:
    """These columns, cleaned."""
    cleaned = {name: marker_values(column(frame, name, "marker")).array for name in names}
    return pd.DataFrame(cleaned, index=frame.index, copy=False)


def design(covariates: pd.DataFrame, markers: MarkerSpec) -> tuple[Floats, tuple[str, ...]]:
    """The marker matrix of complete rows, and its column names. Categories become indicators."""
    covariates = covariates.copy(deep=False)
    for name, values in covariates.items():
        if isinstance(values.dtype, pd.CategoricalDtype):
            covariates[name] = values = values.cat.remove_unused_categories()
            if len(values.cat.categories) < 2:
                raise _constant(str(name))
    if isinstance(markers, str):
        formula = MarkerFormula(markers, covariates)
        table = formula.evaluate(covariates, partial(_check_size, len(covariates)))
    else:
        table = _indicators(covariates)
    _check_size(*table.shape)
    matrix = np.ascontiguousarray(table.to_numpy(dtype=float))
    names = tuple(map(str, table.columns))
    if not names:
        raise DataError(f"The formula {markers!r} leaves no marker. Name at least one column.")
    if len(set(names)) < len(names):
        twice = {name for name in names if names.count(name) > 1}
        raise DataError(f"Two markers are called {listing(map(repr, twice))}. Rename a column.")
    for name, finite in zip(names, np.isfinite(matrix).T, strict=True):
        if not finite.all():
            raise DataError(
                f"Marker {name!r} is infinite or undefined in "
                f"{counted(int((~finite).sum()), 'row')} ({listing(covariates.index[~finite])}). "
                "The logarithm of zero is the usual cause: "
                + say(
                    "try log(x + 1), or remove those rows yourself.",
                    "add a constant, or remove those rows from the file.",
                )
            )
    return matrix, names


def _indicators(covariates: pd.DataFrame) -> pd.DataFrame:
    parts: list[pd.Series] = []
    for name, values in covariates.items():
        if isinstance(values.dtype, pd.CategoricalDtype):
            levels = values.cat.categories[1:]
            parts += [(values == level).rename(f"{name}[{level}]") for level in levels]
        else:
            parts.append(values)
        _check_size(len(covariates), len(parts))
    table = pd.DataFrame(dict(enumerate(part.array for part in parts)), copy=False)
    table.columns = pd.Index([part.name for part in parts], tupleize_cols=False)
    return table


def take_logs(
    matrix: Floats, names: tuple[str, ...], log: Sequence[Hashable]
) -> tuple[Floats, tuple[str, ...]]:
    wanted = [log] if isinstance(log, str) else list(dict.fromkeys(map(str, log)))
    matrix = matrix.copy() if wanted else matrix
    for name in wanted:
        if name not in names:
            raise DataError(
                f"Only a numeric marker has a logarithm, and {name!r} is not one. Choose from {list(names)}."
            )
        values = matrix[:, names.index(name)]
        if (values <= 0).any():
            raise DataError(
                f"Marker {name!r} is zero or negative in {counted(int((values <= 0).sum()), 'row')}, so it "
                "has no logarithm. Use it as it is, or add a constant first."
            )
        np.log(values, out=values)
    return matrix, tuple(f"log({name})" if name in wanted else name for name in names)


def check_rank(matrix: Floats, names: Sequence[str], stratum: Ints | None = None) -> None:
    """Refuse a marker that is constant, or is a combination of the ones before it."""
    for marker, others in redundant_markers(matrix, stratum).items():
        if stratum is not None and marker not in redundant_markers(matrix):
            raise DataError(
                f"Marker {names[marker]!r} adds nothing to the "
                f"strata{' and the other markers' * bool(others)}, whose baseline hazards already "
                f"allow for it. Use it as a marker or in {field('strata')}, not both."
            )
        if not others:
            raise _constant(names[marker])
        raise DataError(
            f"Marker {names[marker]!r} is collinear with {listing(repr(names[at]) for at in others)}: "
            "it adds nothing to them. Remove one of these markers."
        )


def redundant_markers(matrix: Floats, stratum: Ints | None = None) -> dict[int, list[int]]:
    """Those that within strata are constant or a combination of earlier ones, each with those."""
    if stratum is None:
        centred = matrix - matrix[0]  # so that a constant is exactly zero
        centred -= np.ones(len(matrix)) @ centred / len(matrix)
        flat = np.einsum("ij,ij->j", centred, centred) == 0
    else:
        by_stratum = pd.DataFrame(matrix).groupby(stratum)
        centred = matrix - by_stratum.transform("mean").to_numpy()
        flat = (by_stratum.min() == by_stratum.max()).all().to_numpy()
    products = centred.T @ centred
    spread = np.where(flat, 1, np.sqrt(np.diag(products)))
    correlation = products / np.outer(spread, spread)
    redundant: dict[int, list[int]] = {marker: [] for marker in np.flatnonzero(flat).tolist()}
    kept: list[int] = []
    for marker in np.flatnonzero(~flat).tolist():
        slopes = np.linalg.solve(correlation[np.ix_(kept, kept)], correlation[kept, marker])
        if 1 - slopes @ correlation[kept, marker] < 1e-9:
            redundant[marker] = np.compress(np.abs(slopes) > 1e-5, kept).tolist()
        else:
            kept.append(marker)
    return redundant


def _constant(name: str) -> DataError:
    return DataError(f"Marker {name!r} is constant, so it cannot tell subjects apart. Remove it.")


def _check_size(rows: int, markers: int) -> None:
    if markers > MAX_MARKERS or rows * markers > MAX_CELLS:
        raise DataError(
            f"{counted(markers, 'marker')} on {counted(rows, 'row')} is beyond the limit of "
            f"{MAX_MARKERS} markers and {MAX_CELLS:,} values. A category counts once for each "
            "of its values. Choose fewer" + say(", for instance with screen().", ".")
        )
