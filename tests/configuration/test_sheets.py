import contextlib
import csv
import gzip
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from veloflow.errors import InputError
from veloflow.sheets import read_sheet

CLEAN = "dataset,sample,fastq_1\nNA,001,a b.fq\nNA,1e3,\n"
ROWS = [
    {"dataset": "NA", "sample": "001", "fastq_1": "a b.fq"},
    {"dataset": "NA", "sample": "1e3", "fastq_1": ""},
]


def read(tmp_path, content, name="sheet.csv", **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_sheet(tmp_path / name, **options)


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " ,\xa0"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("1e3,", "1e3"),
        "Samples of May,,\n,,\n" + CLEAN,
        "Samples, by lane\n" + CLEAN.replace(",", ";"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN + CLEAN.splitlines()[0],
    ],
)
def test_a_sheet_from_a_spreadsheet_reads_as_a_clean_one(tmp_path, content, named):
    required = ["dataset", "sample"] if named else []
    assert read(tmp_path, content, required=required).to_dict("records") == ROWS


def test_columns_in_another_spelling_and_gzip(tmp_path):
    content = gzip.compress(CLEAN.replace("sample,fastq_1", "Sample,FASTQ 1").encode())
    sheet = read(tmp_path, content, "sheet.csv.gz", required=["sample"], optional=["fastq_1"])
    assert sheet.to_dict("records") == ROWS
    assert list(sheet.index) == [2, 3]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.replace("sample", "sampel"), "needs a column 'sample'. Did you mean 'sampel'"),
        (CLEAN.replace("fastq_1", "Sample"), "two columns named 'sample'"),
        (CLEAN + "a,b,c,d\n", "line 4: 4 fields, but the header has 3"),
        (CLEAN.replace("001", '"001'), "unclosed quote"),
    ],
)
def test_a_doubtful_sheet_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=rf"sheet\.csv.*{cause}"):
        read(tmp_path, content, required=["sample"])


FIELD = st.text("ab01 ,;\t|\"'=<$é\n", min_size=1, max_size=6).map(str.strip).filter(bool)


@settings(max_examples=300)
@given(
    st.lists(st.lists(FIELD, min_size=3, max_size=3), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_text_comes_back_as_written(tmp_path, rows, separator, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([["x", "y", "z"], *rows])
    assert read(tmp_path, text.getvalue(), required=["x", "y"]).to_numpy().tolist() == rows


@settings(max_examples=300)
@given(st.binary(max_size=40) | st.text('ab ,;\t"\r\n\0', max_size=40))
def test_any_bytes_give_a_table_of_text_or_a_message(tmp_path, content):
    with contextlib.suppress(InputError):
        sheet = read(tmp_path, content)
        assert sheet.columns.is_unique
        assert all(isinstance(value, str) for value in sheet.to_numpy().ravel())
