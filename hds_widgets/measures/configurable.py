"""An estimator's settings, and the rule that a fit never outlives them."""

import inspect
from functools import cache
from numbers import Number
from typing import TYPE_CHECKING, Any, Self

SUPPLIED = ("model", "data", "risks", "survival")


class NotFittedError(ValueError, AttributeError):
    """Also an ``AttributeError``, so that ``hasattr`` can ask for a fitted attribute."""


class Configurable:
    """The constructor's arguments are stored under their own names; ``cohort_`` marks a fit."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments, as in scikit-learn.

        Parameters
        ----------
        deep : bool, default True
            It has no effect.

        Returns
        -------
        dict
            The settings by name.
        """
        if missing := [name for name in self._defaults() if not hasattr(self, name)]:
            raise TypeError(
                f"{type(self).__name__} must store each argument under its own name. Add "
                f"self.{missing[0]} = {missing[0]} to its constructor."
            )
        return {name: getattr(self, name) for name in self._defaults()}

    def set_params(self, **settings: Any) -> Self:
        """Change some settings. Any fit is forgotten, so call ``fit`` again.

        Parameters
        ----------
        **settings
            Any of the constructor's arguments.

        Returns
        -------
        Estimator
            This estimator.
        """
        unknown = set(settings) - set(self._defaults())
        if unknown:
            raise ValueError(f"{type(self).__name__} has no setting {sorted(unknown)}.")
        if settings:
            self.__dict__ = vars(self.clone(**settings))
        return self

    def clone(self, **changes: Any) -> Self:
        """An unfitted copy.

        Parameters
        ----------
        **changes
            Any of the constructor's arguments, to replace.

        Returns
        -------
        Estimator
            The copy.
        """
        return type(self)(**{**self.get_params(), **changes})

    def __repr__(self) -> str:
        defaults = self._defaults()
        shown = {name: _shown(name, value) for name, value in self.get_params().items()}
        changed = [f"{name}={text}" for name, text in shown.items() if text != repr(defaults[name])]
        return f"{type(self).__name__}({', '.join(changed)})"

    if not TYPE_CHECKING:  # or every misspelt attribute would pass the type checker

        def __setattr__(self, name: str, value: Any) -> None:
            if "cohort_" in vars(self) and name in self._defaults():
                self.set_params(**{name: value})
            else:
                super().__setattr__(name, value)

        def __getattr__(self, name: str) -> Any:
            # What a fit leaves is named with an underscore, and properties are made from that.
            if not name.startswith("__") and (name != name.strip("_") or hasattr(type(self), name)):
                self._require_fit()
            return super().__getattribute__(name)

    @classmethod
    @cache
    def _defaults(cls) -> dict[str, Any]:
        return {
            name: parameter.default for name, parameter in inspect.signature(cls).parameters.items()
        }

    def _require_fit(self) -> None:
        if "cohort_" not in vars(self):
            raise NotFittedError(
                f"This {type(self).__name__} is not fitted. Call fit(cohort) first, and again "
                "after changing a setting."
            )


def _shown(name: str, value: object) -> str:
    """Tables and predictions are shown by their type, since they hold subjects."""
    is_plain = name not in SUPPLIED or value is None or isinstance(value, str | Number)
    return repr(value) if is_plain else f"<{type(value).__name__}>"
