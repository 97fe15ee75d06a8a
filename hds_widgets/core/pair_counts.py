"""Pairs of a case and a control, counted by their order in O(n log n) and never listed."""

import numpy as np
from numpy.typing import NDArray

from ..data.arrays import Floats, Ints, run_starts

Pairs = NDArray[np.complex128]
"""Two numbers an item. NumPy takes a running sum of both in the time that it takes for one."""


def running_pairs(values: Pairs) -> Pairs:
    """As ``running_sum``."""
    sums = np.empty(len(values) + 1, dtype=complex)
    sums[0] = 0
    np.cumsum(values, out=sums[1:])
    return sums


def _lower_before(ranks: Ints, weights: Pairs) -> Pairs:
    """For each item, the weight of the earlier ones that rank lower; ties count half.

    The items are split by each bit of their ranks in turn, as in a wavelet matrix. Those that agree
    so far stay together and in order, and each gains the earlier ones that a bit shows to be lower.
    """
    # One number holds the rank and, below it, the place that the item came from.
    shift, found = len(ranks).bit_length(), np.zeros_like(weights)
    keys = ranks.astype(np.int64) << shift | np.arange(len(ranks))
    for bit in reversed(range(shift, int(keys.max()).bit_length())):
        is_high, starts = keys & 1 << bit > 0, run_starts(keys >> bit + 1)
        low, high = np.flatnonzero(~is_high), np.flatnonzero(is_high)
        order, passed = np.append(low, high), high.searchsorted(starts)
        keys, weights, found = keys.take(order), weights.take(order), found.take(order)
        running = running_pairs(weights[: len(low)])
        found[len(low) :] += running.take(high - np.arange(len(high)))
        found[len(low) :] -= running.take(starts - passed).repeat(np.diff(passed, append=len(high)))
    starts, running = run_starts(keys >> shift), running_pairs(weights)
    found += (running[:-1] - running[starts].repeat(np.diff(starts, append=len(keys)))) / 2
    in_order = np.empty_like(found)
    in_order[keys & (1 << shift) - 1] = found
    return in_order


def count_pairs(
    case_ranks: Ints, case_weights: Floats, ranks: Ints, weights: Floats, first: Ints, end: Ints
) -> tuple[Floats, Floats]:
    """For the cases, and for the controls: the weight of their concordant partners, and of them all.

    A row is a control for the cases numbered ``first <= k < end``.
    """
    cases, rows, late = len(case_ranks), len(ranks), np.flatnonzero(first)
    # A control that enters late is counted from the start, less a copy that leaves when it enters.
    places = np.concatenate([2 * np.arange(cases) + 1, 2 * end, 2 * first[late]])
    order = np.argsort(places, kind="stable")
    every_rank = np.concatenate([case_ranks, ranks, ranks[late]])
    mass: Pairs = np.concatenate([case_weights, 1j * weights, -1j * weights[late]], dtype=complex)
    lower, before = np.empty((2, len(order)), dtype=complex)
    before[order] = running_pairs(mass[order])[:-1]
    lower[order] = _lower_before(every_rank[order], mass[order])
    by_rank = np.bincount(every_rank, mass.imag)
    all_lower = (np.cumsum(by_rank) - by_rank / 2)[case_ranks]
    as_case = np.array([all_lower - lower[:cases].imag, by_rank.sum() - before[:cases].imag])
    as_control = np.array([before[cases:].real - lower[cases:].real, before[cases:].real])
    as_control[:, late] -= as_control[:, rows:]
    return as_case, as_control[:, :rows]
