from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

from veloflow.pathways.library import load_library
from veloflow.pathways.ordered import calibrate, holm, smallest_tail
from veloflow.pathways.significance import Question, calibrated, ordered


@pytest.fixture(scope="module")
def reactome(reference_data):
    genes = (reference_data / "enrichment" / "background.txt").read_text().split()
    path = reference_data / "gene_sets" / "mouse_reactome.gmt.gz"
    return load_library([path], pd.DataFrame(index=genes))[0]


def question(library, lineages=1):
    return Question(library.members, np.zeros(len(library.genes)), 100, lineages)


def test_the_ordered_test_equals_activepathways(reference_data, reactome):
    top = pd.Index((reference_data / "enrichment" / "ranked_genes.txt").read_text().split())
    library = reactome.cut(top.append(reactome.genes.difference(top)), 5, 2000)
    expected = pd.read_csv(reference_data / "enrichment" / "expected.tsv", sep="\t", index_col=0)
    assert sorted(library.sets["term"]) == sorted(expected.index)
    expected = expected.loc[library.sets["term"]]
    np.testing.assert_array_equal(library.sets["set_size"], expected["term_size"])
    np.testing.assert_allclose(ordered(question(library)).p_value, expected["p"], rtol=1e-9)


def test_random_lists_rarely_give_a_pathway(reactome):
    rng = np.random.default_rng(0)
    shuffled = [
        reactome.cut(pd.Index(rng.permutation(reactome.genes)), 5, 2000) for _ in range(200)
    ]
    best = np.array([calibrated(question(library, 2)).adjusted.min() for library in shuffled])
    assert (best.reshape(-1, 2).min(axis=1) <= 0.05).mean() <= 0.05


@given(st.lists(st.booleans(), min_size=1, max_size=30), st.integers(0, 50), st.integers(0, 5000))
def test_the_smallest_tail_is_scipys(hits, other_members, other_genes):
    size = sum(hits) + other_members
    background = len(hits) + other_members + other_genes
    tails = hypergeom.sf(np.cumsum(hits) - 1, background, size, np.arange(1, len(hits) + 1))
    smallest, prefix = smallest_tail(np.array([hits]), np.array([size]), background)
    assert smallest[0] == pytest.approx(tails.min(), rel=1e-9, abs=0)
    assert tails[max(prefix[0] - 1, 0)] == pytest.approx(tails.min(), rel=1e-9, abs=0)


@pytest.mark.parametrize("size", [1, 3, 5])
def test_calibrated_values_equal_a_count_over_all_lists(size):
    background, length = 8, 4
    hits = np.array(list(permutations(range(background), length))) < size
    sizes = np.full(len(hits), size)
    smallest, _ = smallest_tail(hits, sizes, background)
    counted = (smallest[None, :] <= smallest[:, None] + 1e-12).mean(axis=1)
    np.testing.assert_allclose(calibrate(smallest, sizes, length, background), counted)


def test_holm_by_hand():
    adjusted = holm(np.array([0.01, 0.04, 0.03, 0.6]))
    np.testing.assert_allclose(adjusted, [0.04, 0.09, 0.09, 0.6])
