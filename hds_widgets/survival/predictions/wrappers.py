"""Finding the model inside pipelines, searches, scorers and stacks, however they are nested."""

from copy import copy
from typing import Any


def is_from(model: Any, module: str) -> bool:
    """Whether its class, or one that it inherits from, is in this package or module."""
    return any(f"{kind.__module__}.".startswith(f"{module}.") for kind in type(model).__mro__)


def unwrapped(model: Any) -> Any:
    """The model without searches and scorers, which hide survival functions or column names."""
    if hasattr(model, "best_estimator_"):
        return unwrapped(model.best_estimator_)
    if is_from(model, "sksurv.metrics") and hasattr(model, "estimator_"):
        return unwrapped(model.estimator_)
    if hasattr(model, "steps"):
        name, last = model.steps[-1]
        if (inner := unwrapped(last)) is not last:
            model = copy(model)
            model.steps = [*model.steps[:-1], (name, inner)]
    return model


def final_step(model: Any) -> Any:
    """The estimator that has the last word in ``predict``."""
    model = unwrapped(model)
    return final_step(model.steps[-1][1]) if hasattr(model, "steps") else model


def predicts_time(model: Any) -> bool:
    """Whether ``predict`` is higher for a lower risk, as some of scikit-survival's models say."""
    final = final_step(model)
    if hasattr(final, "_predict_risk_score"):
        return not final._predict_risk_score
    # A stack, a feature selector or a bag answers on the scale of the estimator within.
    inner = getattr(final, "final_estimator_", getattr(final, "estimator_", None))
    return inner is not None and predicts_time(inner)
