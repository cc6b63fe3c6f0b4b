"""What the first reads of a sample show without a reference."""

import gzip
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from read_cases import random_sequences, write_sequences

from veloflow.errors import InputError
from veloflow.reads.chemistry import find_chemistry, read_on_list
from veloflow.reads.fastq import count_records, read_head
from veloflow.reads.fastq_check import check_fastq

READS = 200


@pytest.fixture(autouse=True, scope="module")
def on_lists_are_read_once():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("veloflow.reads.chemistry.read_on_list", read_once)
        yield
    read_once.cache_clear()


read_once = cache(read_on_list)


def lane(folder, chemistry, umi=12, name="read"):
    (on_list,) = read_once(find_chemistry(chemistry).on_list)
    barcodes = on_list.take(list(range(0, len(on_list), len(on_list) // READS))[:READS]).to_pylist()
    tags = [a + b for a, b in zip(barcodes, random_sequences(READS, umi), strict=True)]
    return [
        write_sequences(folder / f"{name}_R1.fastq.gz", tags, name),
        write_sequences(folder / f"{name}_R2.fastq", random_sequences(READS, 90, 1), name),
    ]


@pytest.mark.parametrize("chemistry", ["10xv2", "10xv3", "10xv4", "10xmultiome"])
def test_chemistry_is_found(tmp_path, chemistry):
    checked = check_fastq([lane(tmp_path, chemistry)])
    assert (checked.chemistry.name, checked.notes) == (chemistry, [])


def test_wrong_chemistry_is_refused_with_the_hit_rates(tmp_path):
    with pytest.raises(InputError, match=r"not reads of 10xv2.*10xv2 \d%, 10xv3 100%"):
        check_fastq([lane(tmp_path, "10xv3")], chemistry="10x V2")


def test_swapped_reads_are_put_right_lane_by_lane(tmp_path):
    lanes = [lane(tmp_path, "10xv3", name=name) for name in "ab"]
    checked = check_fastq([lanes[0], lanes[1][::-1]])
    assert checked.lanes == lanes
    assert len(checked.notes) == 1


def test_index_reads_are_refused(tmp_path):
    first, second = lane(tmp_path, "10xv3")
    index = write_sequences(tmp_path / "I1.fastq", random_sequences(READS, 8))
    with pytest.raises(InputError, match=r"\(8 nt\).*10xv3 0%.*10xmultiome 0%.*index reads"):
        check_fastq([[index, second]])
    with pytest.raises(InputError, match="looks like an index read"):
        check_fastq([[index, first]])
    assert check_fastq([[index, first, second]]).lanes == [[first, second]]


def test_short_umi_is_used_as_far_as_it_goes(tmp_path):
    checked = check_fastq([lane(tmp_path, "10xv3", umi=10)])
    assert checked.chemistry.technology == "0,0,16:0,16,26:1,0,0"
    with pytest.raises(InputError, match="end before the UMI"):
        check_fastq([lane(tmp_path, "10xv3", umi=4)])


def test_files_of_different_lanes_or_libraries(tmp_path):
    a, b = lane(tmp_path, "10xv3", name="a"), lane(tmp_path, "10xv2", name="b")
    with pytest.raises(InputError, match="not of one lane"):
        check_fastq([[a[0], b[1]]])
    with pytest.raises(InputError, match="must be of one library"):
        check_fastq([a, b])


def test_flex_is_refused(tmp_path):
    first, second = lane(tmp_path, "10xv2")
    write_sequences(second, [p + "ACGCGGTTAGCACGTAGGACTTTAGG" for p in random_sequences(READS, 50)])
    with pytest.raises(InputError, match=r"Flex.*no unspliced signal"):
        check_fastq([[first, second]])


def test_own_on_list_and_custom_string(tmp_path):
    barcodes = random_sequences(READS, 16)
    tags = write_sequences(tmp_path / "R1.fq", [barcode + "A" * 12 for barcode in barcodes])
    cdna = write_sequences(tmp_path / "R2.fq", random_sequences(READS, 90, 1))
    on_list = tmp_path / "list.txt"
    on_list.write_text("\r\n".join(barcodes))
    for chemistry in ("10xv3", "0,0,16:0,16,28:1,0,0"):
        checked = check_fastq([[cdna, tags]], chemistry=chemistry, on_list=on_list)
        assert checked.lanes == [[tags, cdna]]
    assert check_fastq([[cdna, tags]], chemistry="Drop-seq").lanes == [[tags, cdna]]
    with pytest.raises(InputError, match="Did you mean 'dropseq'"):
        check_fastq([[tags, cdna]], chemistry="dropsec")
    with pytest.raises(InputError, match="fastq_3"):
        check_fastq([[tags, cdna]], chemistry="10xv1")


def test_on_list_with_a_column_per_segment(tmp_path):
    tags = "A" * 10 + "AAACATCG" + "T" * 30 + "AACGTGAT" + "T" * 22 + "CCTCTGTG"
    files = [
        write_sequences(tmp_path / "R1.fq", random_sequences(READS, 90)),
        write_sequences(tmp_path / "R2.fq", [tags] * READS),
    ]
    assert check_fastq([files[::-1]], chemistry="SPLiT-seq").lanes == [files]


@given(
    sequences=st.lists(st.text("ACGTN", max_size=30), min_size=1, max_size=20),
    line_end=st.sampled_from(["\n", "\r\n"]),
    last_line_ends=st.sampled_from([0, 1, 2, 7]),
    block=st.integers(1, 300),
)
def test_whole_files_are_read_whole(tmp_path, sequences, line_end, last_line_ends, block):
    sequences = [*sequences, "ACGT"]
    text = line_end.join(line for s in sequences for line in ("@r", s, "+", "@" * len(s)))
    path = tmp_path / "a.fastq"
    path.write_bytes((text + line_end * last_line_ends).encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("veloflow.reads.lines.BLOCK_BYTES", block)
        assert count_records(path) == len(sequences)
        assert read_head(path, 100)[1].to_pylist() == sequences


def test_every_cut_within_a_read_is_refused(tmp_path):
    record = b"@read\nACGTACGT\n+\nFFFFFFFF\n"
    for end in range(1, len(record) - 1):
        (tmp_path / "a.fastq").write_bytes(record + record[:end])
        with pytest.raises(InputError, match="read 2 is not whole"):
            count_records(tmp_path / "a.fastq")
    packed = gzip.compress(record * 50)
    for end in range(len(packed)):
        (tmp_path / "a.fastq.gz").write_bytes(packed[:end])
        with pytest.raises(InputError, match=r"truncated|no reads"):
            count_records(tmp_path / "a.fastq.gz")


@given(st.binary(max_size=200))
def test_other_bytes_get_a_message(tmp_path, content):
    (tmp_path / "a.fastq").write_bytes(content)
    with pytest.raises(InputError):
        check_fastq([[tmp_path / "a.fastq"] * 2], chemistry="dropseq")
