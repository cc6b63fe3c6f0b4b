"""Each score against the paper's formula, written out cell by cell."""

import numpy as np
import pytest
from scipy.stats import mannwhitneyu

import veloflow
from veloflow import fields
from veloflow.errors import InputError
from veloflow.scoring.summary import score_tests
from veloflow.simulation import simulate


@pytest.fixture(scope="module")
def scored():
    adata = simulate(cells=150, genes=80, depth=3, seed=3)
    veloflow.preprocess(adata, cell_type="cell_type", neighbours=10)
    veloflow.velocity(adata, epochs=20)
    veloflow.scores(adata, transitions=adata.uns["transitions"])
    return adata


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def parts(adata):
    genes = adata.var["velocity_genes"].to_numpy()
    return adata.layers["Ms"], adata.layers["velocity"], genes, fields.neighbours(adata)


def test_continuity(scored):
    s, v, genes, near = parts(scored)
    score = np.empty(s.shape)
    for i in range(len(s)):
        ahead = [j for j in near[i] if (s[j] - s[i])[genes] @ v[i, genes] > 0] or [i]
        score[i] = 1 - np.tanh(np.abs(s[i] + v[i] - s[ahead].mean(axis=0)) / s[i].clip(1e-6))
    for table, axis in ("cell_scores", 1), ("gene_scores", 0):
        found = fields.record(scored)[table]["continuity"]
        np.testing.assert_allclose(found, score.mean(axis=axis), atol=1e-4)


def test_correlation(scored):
    s, v, u = (scored.layers[name].T for name in ("Ms", "velocity", "Mu"))
    with_u, with_s = (
        np.array([np.corrcoef(a[b > 0], b[b > 0])[0, 1] for a, b in zip(v, x, strict=True)])
        for x in (u, s)
    )
    share = 1 / (1 + scored.obs["unspliced_counts"].sum() / scored.obs["spliced_counts"].sum())
    assert 0.7 < share < 0.85
    found = fields.record(scored)["gene_scores"]["correlation"]
    np.testing.assert_allclose(found, (with_u - 0.75 * with_s) / 1.75, atol=1e-4)


def test_consistencies(scored):
    _, v, genes, near = parts(scored)
    types, table = scored.obs["cell_type"].to_numpy(), fields.record(scored)["cell_scores"]
    for i in range(0, len(v), 7):
        groups = {"consistency": v[near[i]], "cell_type_consistency": v[types == types[i]]}
        for score, others in groups.items():
            expected = np.mean([cosine(v[i, genes], other[genes]) for other in others])
            assert table[score][i] == pytest.approx(expected, abs=1e-4)


def test_direction_per_pair_and_pooled(scored):
    s, v, genes, near = parts(scored)
    types = scored.obs["cell_type"].to_numpy()
    summary = fields.record(scored)["scores"].set_index(["score", "group"])["value"]
    spaces = {
        "direction_genes": (s[:, genes], v[:, genes]),
        "direction_2d": (fields.embedding(scored), fields.arrows(scored)),
    }
    for score, (x, arrows) in spaces.items():
        pooled = []
        for a, b in scored.uns["transitions"]:
            cells = [
                np.mean([cosine(arrows[i], x[j] - x[i]) for j in near[i] if types[j] == b])
                for i in np.flatnonzero((types == a) & (types[near] == b).any(axis=1))
            ]
            assert summary[score, f"{a} > {b}"] == pytest.approx(np.mean(cells), abs=1e-4)
            pooled += cells
        assert summary[score, "all"] == pytest.approx(np.mean(pooled), abs=1e-4)


def test_methods_are_compared_by_two_sided_mann_whitney(scored):
    other = scored.copy()
    veloflow.velocity(other, "scvelo_steady_state")
    veloflow.scores(other)
    tables = {"ours": fields.record(scored), "theirs": fields.record(other)}
    tests = score_tests(tables).set_index("score")
    values = [table["cell_scores"]["consistency"] for table in tables.values()]
    expected = mannwhitneyu(*values, alternative="two-sided").pvalue
    assert tests["p_value"]["consistency"] == pytest.approx(expected)
    assert "direction_2d" not in tests.index


def test_an_unknown_cell_type_is_refused(scored):
    with pytest.raises(InputError, match="stem"):
        veloflow.scores(scored.copy(), transitions=[("stems", "progenitor")])
