from math import comb

import numpy as np
import pandas as pd
import pytest

from veloflow.comparison import compare_methods

GENES = np.array([f"Gene{n}" for n in range(50)])


def drivers(genes):
    table = {"gene": genes, "rank": range(1, 51), "correlation": np.linspace(1, -1, 50)}
    factor = np.isin(genes, ["Gene1", "Gene2", "Gene49"])
    return pd.DataFrame(table).assign(lineage="Beta", transcription_factor=factor)


@pytest.fixture
def comparison(tmp_path):
    (tmp_path / "beta.txt").write_text("GENE0\nGENE1\nGENE2\nGENE3\nABSENT\n")
    return compare_methods(
        {"good": drivers(GENES), "bad": drivers(GENES[::-1])},
        pd.DataFrame(index=GENES),
        enrichment={
            "good": pd.DataFrame({"lineage": "Beta", "class": ["neural"] * 5}),
            "bad": pd.DataFrame({"lineage": "Beta", "class": ["other"] * 4}),
        },
        markers={"Beta": str(tmp_path / "beta.txt"), "Delta": ["Gene9"]},
        top_genes=3,
    )


def test_overlaps_count_the_top_drivers(comparison):
    overlaps = comparison.overlaps.set_index(["lineage", "list", "method"]).sort_index()
    assert overlaps.loc[("Beta", "markers"), "overlap"].to_dict() == {"good": 3, "bad": 0}
    factors = overlaps.loc[("Beta", "transcription_factors"), "genes"]
    assert factors.to_dict() == {"good": "Gene1,Gene2", "bad": "Gene49"}
    assert overlaps.loc["Delta", "overlap"].isna().tolist() == [True, True]


def test_the_tests_give_the_exact_chances_of_a_clean_split(comparison):
    tests = comparison.tests.set_index("class")[["value_a", "value_b", "p_value"]]
    np.testing.assert_allclose(tests.loc[""], [2.5, 48.5, 2 / comb(8, 4)])
    np.testing.assert_allclose(tests.loc["neural"], [1, 0, 1 / comb(9, 4)])


def test_one_method_without_lists_gives_empty_tables():
    table = drivers(GENES).drop(columns="transcription_factor")
    assert all(part.empty for part in compare_methods({"a": table}, pd.DataFrame(index=GENES)))


def test_a_misspelt_lineage_and_absent_markers_are_named(caplog):
    caplog.set_level("INFO")
    markers = {"beta": ["Gene1", "Gen2"]}
    compare_methods({"a": drivers(GENES)}, pd.DataFrame(index=GENES), markers=markers)
    assert "Did you mean 'Beta'?" in caplog.text
    assert "Not found: Gen2" in caplog.text
