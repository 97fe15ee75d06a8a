"""The models that a user gives to the explorer, with the table that they read."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from ..data.literals import Code, literal
from ..data.markers import marker_columns, normalise
from ..data.notebook import variable_for
from ..data.recipe import Source
from ..inference.scorecard.models import names_columns, require_models
from ..survival.predictions.other_models import wants_array


def columns_named(models: object, table: pd.DataFrame) -> list[Any]:
    """All that the models of ``names_columns`` are made of."""
    specs = filter(names_columns, models.values() if isinstance(models, Mapping) else ())
    columns = (marker_columns(table, normalise(table, spec)) for spec in specs)
    return list(dict.fromkeys(name for names in columns for name in names))


class Models(Mapping[str, Any]):
    """A copy of the dict that was ``given``, which cannot be changed.

    Results are kept on it, so a model that is fitted again and given again is judged afresh.
    ``data`` is the scorecard's, and ``data_code`` gives it: the user's own, or else the ``table``
    that the cohort was built from.
    """

    def __init__(self, given: Any, data: Any = None, table: Source | None = None) -> None:
        require_models(given)
        self.given: Any = given.given if isinstance(given, Models) else given
        self.data, self.data_code = data, ""
        if data is not None:
            self.data_code = variable_for(data) or "model_data"
        # One that was fitted on an array gets the markers. A whole table might fit it by chance.
        elif table is not None and not any(map(wants_array, given.values())):
            self.data, self.data_code = table.frame, table.code
        self._models = {
            name: list(one) if names_columns(one) and not isinstance(one, str) else one
            for name, one in given.items()
        }

    def __getitem__(self, name: str) -> Any:
        return self._models[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._models)

    def __len__(self) -> int:
        return len(self._models)

    def __eq__(self, other: object) -> bool:
        return self is other or (not isinstance(other, Models) and self._models == other)

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        """A notebook saves it, so it shows no prediction."""
        return f"<Models: {', '.join(map(str, self))}>"

    def as_code(self) -> Code:
        """Columns are written out. A fitted model or its predictions go by a variable's name."""
        whole = variable_for(self.given) or "models"
        spelt = {
            name: one
            if names_columns(one)
            else Code(variable_for(one) or f"{whole}[{literal(name)}]", one)
            for name, one in self.items()
        }
        return Code(literal(spelt), self.given, all(map(names_columns, self.values())))
