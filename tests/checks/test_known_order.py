import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import mannwhitneyu, spearmanr

from veloflow.errors import InputError
from veloflow.scoring.checks import check_direction, ordered_times


def line(direction):
    """Ninety cells in a row, which move right (1) or left (-1)."""
    position = np.arange(90)
    ahead = sparse.diags([0.5, 0.5], [1, 2], (90, 90), format="csr")
    ahead = ahead if direction > 0 else ahead.T
    pseudotime = direction * position + np.random.default_rng(0).normal(0, 10, 90)
    obs = {
        "type": pd.Categorical(np.where(position < 30, "stem", "mature")),
        "day": np.array(["day 2", "day 9", "day 10"])[position // 30],
        "velocity_pseudotime": pseudotime,
    }
    return anndata.AnnData(
        obs=pd.DataFrame(obs, index=position.astype(str)),
        uns={
            "velocity_graph": ahead,
            "velocity_graph_neg": -ahead.T,
            "veloflow": {"cell_type": "type", "verdict": {"trust": "high"}},
        },
    )


@pytest.mark.parametrize("direction", [1, -1])
def test_agreement_follows_the_direction(direction):
    adata = line(direction)
    table = check_direction(adata, root="stem", sampling_time="day")
    time = adata.obs["velocity_pseudotime"].to_numpy()
    arrows = float(direction > 0)
    pairs = mannwhitneyu(time[30:], time[:30]).statistic / (30 * 60)
    correlation = spearmanr(time, np.arange(90) // 30).statistic
    np.testing.assert_allclose(table["value"], [arrows, pairs, arrows, correlation])
    assert table["agrees"].tolist() == [direction > 0] * 4


def test_one_sampling_time_gives_a_reason_and_no_value():
    adata = line(1)
    adata.obs["day"] = 3
    table = check_direction(adata, sampling_time="day")
    assert table["value"].isna().all()
    assert table["reading"].tolist() == ["No cells allow this comparison."] * 2


@pytest.mark.parametrize(
    ("settings", "hint"), [({"root": "Stem"}, "'stem'"), ({"sampling_time": "days"}, "'day'")]
)
def test_an_unknown_name_gets_the_nearest(settings, hint):
    with pytest.raises(InputError, match=f"Did you mean {hint}"):
        check_direction(line(1), **settings)


@pytest.mark.parametrize(
    ("labels", "order", "expected"),
    [
        (["E10.5", "E9", None, "e9,5"], [], [10.5, 9, np.nan, 9.5]),
        (["1 day", "10 days", "NA"], [], [1, 10, np.nan]),
        (["-2", "3"], [], [-2, 3]),
        ([10, 2], [], [10, 2]),
        (["P0", "E18"], ["E18", "P0"], [1, 0]),
    ],
)
def test_times_are_ordered_by_their_numbers(labels, order, expected):
    np.testing.assert_array_equal(ordered_times(pd.Series(labels), order), expected)


@pytest.mark.parametrize("labels", [["E18", "P0"], ["12h", "2d"], ["early", "late"]])
def test_times_of_unclear_order_are_refused(labels):
    with pytest.raises(InputError, match="time_order"):
        ordered_times(pd.Series(labels, name="stage"))
