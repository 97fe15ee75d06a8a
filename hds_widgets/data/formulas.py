"""Marker formulas, evaluated by formulaic."""

import math
import re
import unicodedata
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import pandas as pd

from .columns import column
from .errors import DataError

# A name in backticks or in Q(), a string, a bare word and what follows it, or one other character.
_TOKEN = re.compile(
    r"""`(?P<ticked>[^`]*)`|\bQ\(\s*["'](?P<quoted>[^"']*)["']\s*\)|"[^"]*"|'[^']*'"""
    r"""|(?P<word>[^\s+\-*/^:~|(),=<>!&%@\[\]{}'"`]+)(?P<then>\s*\(|\s*=(?!=))?|.""",
    re.DOTALL,
)
_ALIAS = re.compile(r"_column(\d+)_")


def natural_spline(values: Any, df: int = 3) -> Any:
    """A natural cubic spline with knots at quantiles, which spans what R's ``ns`` does."""
    from formulaic.transforms import natural_cubic_spline

    if df == 1:
        return values
    knots = np.quantile(values, np.linspace(0, 1, df + 1)[1:-1])
    return natural_cubic_spline(values, knots=knots, constraints="center")


def _functions() -> dict[str, Any]:
    from formulaic.transforms import TRANSFORMS

    def centred(spline: Callable[..., Any]) -> Callable[..., Any]:
        # Otherwise its columns sum to one, and no model of the hazard can fit a constant.
        return lambda *given, **options: spline(*given, **{"constraints": "center", **options})

    splines = {name: centred(TRANSFORMS[name]) for name in ("cr", "cs", "cc")}
    more = {"sqrt": np.sqrt, "log1p": np.log1p, "abs": np.abs, "ns": natural_spline}
    return {**TRANSFORMS, **splines, **more, "factor": TRANSFORMS["C"]}


class MarkerFormula:
    """A formula in which each column has been given a name that Python and formulaic can read."""

    def __init__(self, text: str, frame: pd.DataFrame) -> None:
        from formulaic import Formula
        from formulaic.errors import FormulaicError

        self.text = text
        self.columns: list[Hashable] = []
        self._typed: list[str] = []
        # µ and μ look alike, as do é and e with an accent.
        self._known = {unicodedata.normalize("NFKC", str(name)): name for name in frame.columns}
        self._known |= {str(name): name for name in frame.columns}
        self._aliased = self._with_aliases(frame)
        try:
            self._formula = Formula(self._aliased)
            required = self._formula.required_variables
        except (FormulaicError, SyntaxError) as error:
            raise DataError(
                f"The marker formula {text!r} cannot be read: {self._as_typed(str(error).splitlines()[0])} "
                "Put unusual column names in `backticks` and arithmetic in I(), or give a list of columns."
            ) from error
        for word in (
            token["word"] for token in _TOKEN.finditer(self._aliased) if not token["then"]
        ):
            if word and word.split(".")[0] in required and not _ALIAS.match(word):
                column(frame, word, "marker")

    def _with_aliases(self, frame: pd.DataFrame) -> str:
        parts, is_code = [], [False]
        for token in _TOKEN.finditer(self.text):
            part, word, then = token[0], token["word"], (token["then"] or "").strip()
            if (name := token["ticked"] or token["quoted"]) is not None:
                part = self._alias(name, part) or str(column(frame, name, "marker").name)
            elif word and not then and not re.fullmatch(r"[\d.]+", word):
                part = self._alias(word, word) or word
            elif then == "(" and "." in word:  # a method, as in age.clip(40, 80)
                owner, method = word.rsplit(".", 1)
                part = f"{self._alias(owner, owner) or owner}.{method}("
            elif part == "~" and not is_code[-1]:
                raise DataError("The marker formula has a '~'. Give only its right-hand side.")
            elif part == "^" and is_code[-1]:
                part = "**"  # R's power is Python's exclusive or
            if then == "(" or part in ("(", "{"):
                is_code.append(part != "(" or is_code[-1])
            elif part in (")", "}") and len(is_code) > 1:
                is_code.pop()
            parts.append(part)
        return "".join(parts)

    def _alias(self, word: str, typed: str) -> str | None:
        key = word if word in self._known else unicodedata.normalize("NFKC", word)
        if key not in self._known:
            return None
        if self._known[key] not in self.columns:
            self.columns.append(self._known[key])
            self._typed.append(typed)
        return f"_column{self.columns.index(self._known[key])}_"

    def _as_typed(self, text: str, inside: bool = False) -> str:
        """With the columns' own names: quoted as the user had them inside a call, and else bare."""

        def name(found: re.Match[str]) -> str:
            before, number = text[: found.start()], int(found[1])
            in_call = inside or before.count("(") > before.count(")")
            return self._typed[number] if in_call else str(self.columns[number])

        return _ALIAS.sub(name, text)

    def evaluate(
        self, covariates: pd.DataFrame, check_width: Callable[[int], None]
    ) -> pd.DataFrame:
        """One column a marker. ``check_width`` hears how many there will be before they are made."""
        from formulaic import model_matrix
        from formulaic.parser import DefaultFormulaParser

        aliased = {f"_column{at}_": covariates[name].array for at, name in enumerate(self.columns)}
        data, functions = pd.DataFrame(aliased), _functions()
        self._refuse_lost_terms(
            DefaultFormulaParser(include_intercept=False).get_ast(self._aliased), data
        )
        try:
            with np.errstate(all="ignore"):
                widths = (
                    math.prod(_width(factor.expr, data, functions) for factor in term.factors)
                    for term in self._formula
                )
                check_width(sum(widths) - 1)
                table = model_matrix(self._formula, data, context=functions, na_action="ignore")
        except DataError:
            raise
        except Exception as error:  # the formula is Python, and can fail in any way
            raise DataError(
                f"The marker formula {self.text!r} cannot be evaluated: {self._as_typed(str(error))}"
            ) from error
        return (
            pd.DataFrame(table)
            .drop(columns="Intercept", errors="ignore")
            .rename(columns=self._as_typed)
        )

    def _refuse_lost_terms(self, node: Any, data: pd.DataFrame) -> None:
        """Outside I(), arithmetic signs act on terms, and what looks like arithmetic vanishes."""
        for branch in getattr(node, "args", ()):
            self._refuse_lost_terms(branch, data)
        if not hasattr(node, "operator"):
            return
        sign = node.operator.symbol
        # A sign in front has nothing on its left.
        sides: list[Any] = [(), *(side.to_terms() for side in node.args)][-2:]
        left, right = ([str(term) for term in side] for side in sides)
        shared = set.intersection(
            *({f.expr for term in side for f in term.factors} for side in sides)
        )
        first, second = (self._as_typed("".join(side[-1:]), inside=True) for side in (left, right))
        if sign in ("^", "**") and len(left) == 1:
            lost, remedy = f"{first}{sign}{second}", f"I({first}**{second})"
        elif sign in ("*", ":") and shared and 1 in (len(left), len(right)):
            twice = self._as_typed(min(shared), inside=True)
            lost, remedy = f"{twice}{sign}{twice}", f"I({twice}**2)"
        elif (sign == "-" and set(right) - {*left, "0", "1"}) or (
            sign == "/" and not any(_is_category(term, data) for term in left)
        ):
            lost = f"{first} {sign} {second}" if first else f"{sign}{second}"
            remedy = f"I({lost})"
        else:
            return
        raise DataError(
            f"In a formula, {lost} is not arithmetic, and would not give that marker. Write {remedy}."
        )


def _is_category(factor: str, data: pd.DataFrame) -> bool:
    return factor.startswith(("C(", "factor(")) or (
        factor in data and data[factor].dtype == "category"
    )


def _width(factor: str, data: pd.DataFrame, functions: dict[str, Any]) -> int:
    """About how many columns a factor makes, and no more than that."""
    if _is_category(factor, data):
        values = eval(factor, dict(functions), dict(data.items()))
        return max(int(pd.Series(getattr(values, "__wrapped__", values)).nunique()) - 1, 1)
    size = re.match(r"(?:[bnc]s|cr|cc|poly)\(.*?,\s*(?:df=|degree=)?(\d+)\b", factor)
    return int(size[1]) if size else 1
