import gzip
import logging

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from veloflow.errors import InputError
from veloflow.gene_names import is_listed, match_genes, read_names
from veloflow.pathways.gmt import GeneSet, read_gmt, transcription_factors

VAR = pd.DataFrame(
    {
        "symbol": ["Pax6", "Aldoa", "Aldoa", "Ighd1-1", None],
        "gene_id": [f"ENSMUSG0000000000{n}.{n + 3}" for n in range(5)],
    },
    index=["Pax6", "Aldoa", "Aldoa-1", "Ighd1-1", "AC004556.1"],
)


@pytest.mark.parametrize(
    "text",
    [
        "Pax6\nArx\nNA\n",
        "\ufeffPax6\r\n\r\n Arx \r\nNA\r\nPax6",
        "Pax6\rArx\rNA\r",
        "My favourite factors\n\nTF\nPax6\nArx\nNA\n",
        '# from a paper\n"gene_symbol";;\n"Pax6";;\n"Arx";;\n;;\n"NA";;\n',
        "Pax6, Arx, NA\n",
        "Pax6\tArx\tNA",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "a.txt").write_bytes(text.encode())
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(text.encode()))
    assert read_names(tmp_path / "a.txt") == ["Pax6", "Arx", "NA"]
    assert read_names(tmp_path / "a.txt.gz") == ["Pax6", "Arx", "NA"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\n", "no gene names"),
        (b"Pax6,yes\nActb,no\n", "several columns"),
        ("Pax6".encode("utf-16"), "UTF-8"),
    ],
)
def test_an_unclear_list_is_refused(tmp_path, content, cause):
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_names(tmp_path / "a.txt")


@pytest.mark.parametrize(
    ("name", "positions"),
    [
        ("PAX6", [0]),
        ("Aldoa", [1, 2]),
        ("ENSMUSG00000000002", [2]),
        ("ENSMUSG00000000002.11", [2]),
        ("IGHD1-1", [3]),
        ("Ighd1", []),
        ("AC004556.2", []),
        ("None", []),
    ],
)
def test_names_find_their_genes(name, positions):
    assert sorted(match_genes(VAR, [name])["position"]) == positions


def test_an_exact_match_keeps_genes_apart_that_differ_only_in_case():
    fly = pd.DataFrame(index=["dl", "Dl"])
    assert is_listed(fly, ["Dl"], "a list").tolist() == [False, True]


def test_the_overlap_is_reported_and_none_is_refused(caplog):
    with caplog.at_level(logging.INFO):
        is_listed(VAR, ["PAX6", "ALDOA", "SOX2"], "factors.txt")
    assert "2 of the 3 genes in factors.txt" in caplog.text
    with pytest.raises(InputError, match=r"None of the 1 genes in factors\.txt"):
        is_listed(VAR, ["SOX2"], "factors.txt")


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.lists(st.integers(0, 999), min_size=1, unique=True), st.data())
def test_case_and_version_never_change_the_genes_found(numbers, data):
    var = pd.DataFrame(
        {"symbol": [f"Gene{n}" for n in numbers]}, index=[f"ENSG{n:011}.2" for n in numbers]
    )
    chosen = data.draw(st.lists(st.sampled_from(numbers), min_size=1))
    forms = st.sampled_from(["GENE{}", "gene{}", "ENSG{:011}", "ENSG{:011}.7"])
    names = [data.draw(forms).format(n) for n in chosen]
    assert is_listed(var, names, "a list").tolist() == [n in chosen for n in numbers]


def test_both_uses_of_the_first_gmt_columns_give_readable_names(tmp_path):
    (tmp_path / "a.gmt").write_bytes(
        b"\xef\xbb\xbfMy sets\t\t\r\n\r\nGO:0000003\treproduction\tA\tB\tA\t\t\r\n"
        b'REACTOME_CELL_CYCLE\thttps://example.org/x\t"C"\r\nmine\t\tD\r\n'
    )
    assert read_gmt(tmp_path / "a.gmt") == [
        GeneSet("GO:0000003", "reproduction", ("A", "B")),
        GeneSet("REACTOME_CELL_CYCLE", "cell cycle", ("C",)),
        GeneSet("mine", "mine", ("D",)),
    ]


@pytest.mark.parametrize(
    ("text", "cause"), [("a,b,A,B\n", "tabs"), ("a\t\tA\na\t\tB\n", "line 2: 'a' already")]
)
def test_an_unclear_gmt_file_is_refused(tmp_path, text, cause):
    (tmp_path / "a.gmt").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_gmt(tmp_path / "a.gmt")


def test_go_gives_known_transcription_factors(reference_data):
    factors = transcription_factors(reference_data / "gene_sets" / "mouse_go_mf.gmt.gz")
    assert {"Neurog3", "Pax6", "Arx"} <= set(factors)
    assert not {"Actb", "Ins1"} & set(factors)
