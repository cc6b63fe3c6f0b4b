import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from veloflow.regulation.calibrated import _standard, shift_test
from veloflow.regulation.entropy import transfer_entropy


def by_definition(source, target):
    def box(values, scale):
        return abs(values - values[:, None]) <= 0.5 * scale[:-1].std(ddof=1)

    past, future, x = box(target[:-1], target), box(target[1:], target), box(source[:-1], source)
    above = (past & future & x).sum(1) * past.sum(1)
    return np.log2(above / (past & x).sum(1) / (past & future).sum(1)).mean()


def test_bits_equal_jidts(reference_data):
    genes = pd.read_csv(reference_data / "tenet" / "expression.tsv", sep="\t")
    expected = pd.read_csv(reference_data / "tenet" / "expected.tsv", sep="\t")
    bits = transfer_entropy(genes.to_numpy(), genes.to_numpy())
    pairs = [genes.columns.get_indexer(expected[side]) for side in ("source", "target")]
    assert bits[*pairs] == pytest.approx(expected["bits"].to_numpy(), abs=1e-9, rel=0)


@given(st.integers(3, 300), st.floats(0, 5), st.integers(0, 99))
def test_bits_follow_the_definition_with_ties_and_constant_genes(cells, mean, seed):
    x, y = np.log1p(np.random.default_rng(seed).poisson(mean, (2, cells, 3)))
    expected = [[by_definition(source, target) for target in y.T] for source in x.T]
    assert transfer_entropy(x, y) == pytest.approx(np.array(expected), abs=1e-12)


def test_blocks_of_genes_join_up():
    rng = np.random.default_rng(0)
    x, y = rng.random((50, 300)), rng.random((50, 600))
    bits = transfer_entropy(x, y)
    for source, target in (0, 599), (255, 511), (256, 512), (299, 0):
        assert bits[source, target] == pytest.approx(by_definition(x[:, source], y[:, target]))


@given(st.integers(40, 90), st.integers(0, 99))
def test_the_null_is_the_spread_over_every_turn(cells, seed):
    x, y = (_standard(m.cumsum(0)) for m in np.random.default_rng(seed).normal(size=(2, cells, 2)))
    turned = np.array([np.roll(x, turn, axis=0).T @ y for turn in range(cells)])
    spread = np.maximum(turned.std(0), np.linalg.norm(x[:, :, None] * y[:, None], axis=0))
    assert shift_test(x, y)[1] == pytest.approx(turned[0] / spread, abs=1e-3)


def test_one_shared_cell_is_no_evidence():
    rare = _standard(np.eye(2000, 1))
    correlation, z = shift_test(rare, rare)
    assert correlation == pytest.approx(1, abs=1e-3)
    assert z == pytest.approx(1, abs=0.01)
