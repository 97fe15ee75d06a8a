import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest

import hds_widgets as hw
from hds_widgets.core.cache import cached, cached_last, forget, known
from hds_widgets.core.risk_sets import risk_sets

from .. import samples


class Result:
    pass


class Owner:
    @cached_last(2)
    def result(self, *arguments, progress=None):
        if progress:
            progress()
        return Result()

    @cached
    def failure(self, divisor):
        return 1 / divisor


def test_the_least_recently_used_result_is_released():
    owner = Owner()
    first, second = weakref.ref(owner.result(1)), weakref.ref(owner.result(2))
    assert owner.result(1) is first()
    owner.result(3)
    assert second() is None and known(owner.result, 2) is None
    assert known(owner.result, 1) is first() is not None


def test_arguments_are_told_apart_by_type_and_arrays_by_content():
    owner = Owner()
    assert owner.result(0.5) is not owner.result(hw.Normalised(0.5))
    assert owner.result(("width", 0.5)) is not owner.result(("width", hw.Normalised(0.5)))
    assert owner.result(2) is owner.result(2.0) is owner.result(np.float64(2))
    assert owner.result(np.arange(3.0)) is owner.result(np.arange(3.0))
    assert owner.result(np.zeros(2)) is not owner.result(np.zeros(2, dtype=int))


def test_known_does_no_work_and_matches_the_first_arguments():
    owner = Owner()
    assert known(owner.result, "a") is None
    earlier, later = owner.result("a", 1), owner.result("a", 2)
    assert known(owner.result, "a") is later and known(owner.result, "a", 1) is earlier
    assert known(owner.result, "b") is None and known(Owner().result, "a") is None
    forget(owner)
    assert known(owner.result, "a") is None


def test_an_error_is_not_kept_and_a_named_argument_cannot_miss_the_key():
    owner = Owner()
    with pytest.raises(ZeroDivisionError):
        owner.failure(0)
    assert known(owner.failure, 0) is None
    with pytest.raises(TypeError, match="by position"):
        owner.failure(divisor=2)


def test_threads_do_not_wait_for_each_other_and_get_the_same_result():
    owner, all_computing = Owner(), Barrier(4, timeout=20)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: owner.result(progress=all_computing.wait), range(4)))
    assert all(result is owner.result() for result in results)


def test_results_go_with_their_cohort_and_reach_no_copy_of_it():
    cohort = samples.cohort(samples.table())
    size, sets = len(pickle.dumps(cohort)), weakref.ref(risk_sets(cohort))
    hw.NonparametricHDS().fit(cohort).curve()
    assert len(pickle.dumps(cohort)) < 1.5 * size
    for copy in (cohort.derive(), pickle.loads(pickle.dumps(cohort))):
        assert known(risk_sets, copy) is None
    del cohort
    gc.collect()
    assert sets() is None
