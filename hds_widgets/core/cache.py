"""The one cache: results are kept on the object that they were computed from."""

import threading
from collections.abc import Callable, Hashable
from functools import wraps
from inspect import ismethod
from typing import Any, ParamSpec, TypeVar

import numpy as np

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_LOCK = threading.Lock()
_MISSING = object()


class _Cache(dict[Callable[..., Any], dict[Hashable, Any]]):
    """By function and then by arguments, the least recently used first. It is never pickled."""

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(self), ()


def _key(value: Any) -> tuple[Any, ...]:
    """Types count, since a ``Normalised`` bandwidth equals the float that it is not."""
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    if isinstance(value, tuple):
        return tuple(map(_key, value))
    return float if type(value) in (int, np.float64) else type(value), value


def cached_last(
    count: int,
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Keep a function's results for the ``count`` sets of arguments last used.

    They are kept on the first argument, which must not change, and go when it does. Keyword-only
    arguments, such as ``progress``, must not change the result. No thread waits for another's
    work: if two compute the same result, both get the one that was ready first.
    """

    def decorate(function: Any) -> Any:
        positional = frozenset(function.__code__.co_varnames[: function.__code__.co_argcount])

        @wraps(function)
        def recall(owner: object, /, *args: Any, **options: Any) -> Any:
            if options and not positional.isdisjoint(options):
                raise TypeError(f"Give the arguments of {function.__name__} by position.")
            key = args and _key(args)
            with _LOCK:
                cache = vars(owner).get("_cache") or vars(owner).setdefault("_cache", _Cache())
                kept = cache.setdefault(recall, {})
                result = kept.pop(key, _MISSING)
                if result is not _MISSING:
                    kept[key] = result
                    return result
            result = function(owner, *args, **options)
            with _LOCK:
                result = kept.setdefault(key, result)
                _oldest = kept.pop(next(iter(kept))) if len(kept) > count else None
            return result  # the oldest is freed only now, outside the lock

        return recall

    return decorate


cached = cached_last(16)
"""For results that are small, or whose arguments have few values."""


def known(
    function: Callable[Arguments, Result], *args: Arguments.args, **_: Arguments.kwargs
) -> Result | None:
    """What a cached function or method would return, if that needs no work; otherwise None.

    If the last arguments are left out, it is the result last used among those that match the rest.
    """
    if ismethod(function):
        return known(function.__func__, function.__self__, *args)
    key = _key(args[1:])
    with _LOCK:
        kept = list(vars(args[0]).get("_cache", {}).get(function, {}).items())
    return next((result for given, result in reversed(kept) if given[: len(args) - 1] == key), None)


def forget(owner: object) -> None:
    """Drop all that is kept on an object that is about to change."""
    vars(owner).pop("_cache", None)
