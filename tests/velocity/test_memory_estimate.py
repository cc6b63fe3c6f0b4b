import tracemalloc
from typing import get_args

import pytest

from veloflow import memory
from veloflow.estimation import Method
from veloflow.kinetics import scvelo_models

INPUT_BYTES = 12


def test_every_method_has_an_estimate():
    assert set(memory.BYTES_PER_KEPT_VALUE) == set(get_args(Method))


@pytest.mark.parametrize("method", ["scvelo_steady_state", "scvelo_stochastic"])
def test_the_estimate_is_near_what_scvelo_allocates(smoothed_tree, method):
    scvelo_models.fit(smoothed_tree.copy(), method)  # Its imports are not to be counted.
    adata = smoothed_tree.copy()
    tracemalloc.start()
    scvelo_models.fit(adata, method)
    per_value = INPUT_BYTES + tracemalloc.get_traced_memory()[1] / adata.layers["Ms"].size
    tracemalloc.stop()
    assert memory.BYTES_PER_KEPT_VALUE[method] == pytest.approx(per_value, rel=0.15)


def test_the_hungriest_method_decides():
    values = 30_000 * 2000
    both = memory.needed_gb(values, 0, ["deepvelo_oriented", "scvelo_dynamical"])
    assert both == memory.needed_gb(values, 0, ["scvelo_dynamical"])
    assert both > 10 * memory.needed_gb(values, 0, ["deepvelo_oriented"])
