"""Pairs of a case and a control, counted by their order in O(n log n) and never listed."""

import numpy as np

from ..data.arrays import Floats, Ints, running_sum


def weight_below(ranks: Ints, weights: Floats, low: Ints, high: Ints, limits: Ints) -> Floats:
    """For each query, the weight of the items in ``low:high`` that rank below its limit; ties count half.

    The items are split by each bit of their ranks in turn, as in a wavelet matrix. Each query follows
    those that agree with its limit so far, and gains the ones that a bit shows to be lower.
    """
    found, ends = np.zeros(len(limits)), np.array([low, high])
    for bit in reversed(range(int(max(ranks.max(initial=0), limits.max(initial=0))).bit_length())):
        is_clear, goes_up = (ranks >> bit) & 1 == 0, (limits >> bit) & 1 == 1
        clear_before = np.append(0, np.cumsum(is_clear))
        order = np.append(np.flatnonzero(is_clear), np.flatnonzero(~is_clear))
        ranks, weights, among_clear = ranks[order], weights[order], clear_before[ends]
        first, last = running_sum(weights[: clear_before[-1]])[among_clear]
        found += (last - first) * goes_up
        ends = np.where(goes_up, ends - among_clear + clear_before[-1], among_clear)
    first, last = running_sum(weights)[ends]
    return found + (last - first) / 2


def pairs_of_cases(
    case_ranks: Ints, ranks: Ints, weights: Floats, first: Ints, end: Ints
) -> tuple[Floats, Floats]:
    """For each case, the weight of its controls that rank lower, and of them all.

    A row is a control for the cases numbered ``first <= k < end``.
    """
    cases, late = np.arange(len(case_ranks)), np.flatnonzero(first > 0)
    # A control that enters late is counted from the start, less a copy that leaves when it enters.
    leaves = np.append(end, first[late])
    order = np.argsort(leaves, kind="stable")
    signed = np.append(weights, -weights[late])[order]
    low, high = np.searchsorted(leaves[order], cases, "right"), np.full(len(cases), len(leaves))
    running = running_sum(signed)
    lower = weight_below(np.append(ranks, ranks[late])[order], signed, low, high, case_ranks)
    return lower, running[-1] - running[low]


def pairs_of_controls(
    case_ranks: Ints, case_weights: Floats, ranks: Ints, first: Ints, end: Ints
) -> tuple[Floats, Floats]:
    """For each control, the weight of its cases that rank higher, and of them all."""
    running = running_sum(case_weights)
    total = running[end] - running[first]
    return total - weight_below(case_ranks, case_weights, first, end, ranks), total
