"""The BAM counter against cases worked by hand, and against the rules written the slow way."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from read_cases import count, write_alignments, write_exons

CELL, LENGTHS = "ACGTACGT", {"1": 5_000_000, "MT": 16_000}
GENES = [
    ("A", "1", "+", [(101, 200), (301, 400), (501, 600)]),
    ("A", "1", "+", [(101, 200), (501, 600)]),
    ("B", "1", "-", [(101, 200), (501, 600)]),
    ("C", "1", "+", [(551, 700)]),
    ("long", "1", "+", [(1001, 1100), (1_500_001, 1_500_100), (1_500_201, 1_500_300)]),
    ("anchor", "MT", "+", [(1, 1000)]),
]


def counted(folder, transcripts, reads, **arguments):
    # A molecule of its own keeps a case that counts nothing from being refused.
    anchor = "MT", 100, "50M", 0, {"CB": CELL, "UB": "TTTTTT"}
    bam = write_alignments(folder / "a.bam", [*reads, anchor], LENGTHS)
    gtf = write_exons(folder / "a.gtf", transcripts)
    counts = count(folder, bam=bam, gtf=gtf, **{"strand": "forward"} | arguments).counts
    found = Counter(
        {
            (counts.obs_names[cell], counts.var_names[gene], layer): value
            for layer in ("spliced", "unspliced", "ambiguous")
            for (cell, gene), value in counts.layers[layer].todok().items()
        }
    )
    assert found.pop((CELL, "anchor", "spliced")) == 1
    return found


@pytest.mark.parametrize(
    ("reads", "expected"),
    [
        ([(120, "50M")], ("A", "spliced")),
        ([(120, "50M", 16)], ("B", "spliced")),
        ([(220, "50M")], ("A", "unspliced")),
        ([(180, "50M")], ("A", "unspliced")),
        ([(156, "50M")], ("A", "spliced")),  # five bases in the intron are too few
        ([(151, "40S50M")], ("A", "spliced")),  # a soft clip does not move the read
        ([(320, "50M")], ("A", "ambiguous")),
        ([(320, "50M"), (176, "25M100N25M")], ("A", "spliced")),
        ([(120, "50M"), (220, "50M")], ("A", "unspliced")),
        ([(176, "25M50N25M")], None),  # a junction that no transcript has
        ([(552, "40M")], None),  # in two genes
        ([(552, "40M"), (120, "50M")], ("A", "spliced")),
        ([(120, "50M"), (1_500_010, "50M")], None),  # one UMI in two genes
        ([(1010, "50M")], None),  # before an intron of over 1 Mb
        ([(1_500_120, "50M")], ("long", "unspliced")),
        ([(120, "50M", 256)], None),
        ([(120, "50M", 0x51), (130, "50M", 0x81)], ("A", "spliced")),  # mates
    ],
)
def test_one_molecule(tmp_path, reads, expected):
    tags = {"NH": 1, "CB": CELL + "-1", "UB": "AAAAAA"}
    alignments = [("1", *(*read, 0)[:3], tags) for read in reads]
    assert counted(tmp_path, GENES, alignments) == ({(CELL, *expected): 1} if expected else {})


def test_reads_that_are_passed_over(tmp_path):
    tags = [
        {"NH": 2, "CB": CELL, "UB": "AAAAAA"},
        {"NH": 1, "CB": CELL},
        {"NH": 1, "UB": "CCCCCC"},
        {"NH": 1, "CB": CELL, "UB": "-"},
        {"NH": 1, "CB": "-", "UB": "GGGGGG"},
    ]
    assert counted(tmp_path, GENES, [("1", 120, "50M", 0, own) for own in tags]) == {}


def test_reads_that_cell_ranger_rescued_count_only_where_there_are_no_introns(tmp_path):
    genes, tags = [*GENES, ("mt-Co2", "MT", "+", [(7000, 7700)])], {"NH": 2, "CB": CELL}
    reads = [
        ("MT", 7100, "50M", 0, tags | {"MM": 1, "UB": "AAAAAA"}),
        ("MT", 7100, "50M", 0, tags | {"UB": "CCCCCC"}),
        ("1", 120, "50M", 0, tags | {"MM": 1, "UB": "GGGGGG"}),
    ]
    assert counted(tmp_path, genes, reads) == {(CELL, "mt-Co2", "spliced"): 1}


def test_repeat_mask_drops_reads_within_repeats_of_their_strand(tmp_path):
    repeats = [("Alu", "chr1", "+", [(210, 240), (244, 280)]), ("L1", "chr1", "-", [(410, 490)])]
    mask = write_exons(tmp_path / "mask.gtf", repeats)
    places = {"AAAAAA": 220, "CCCCCC": 250, "GGGGGG": 420}
    reads = [("1", at, "50M", 0, {"CB": CELL, "UB": umi}) for umi, at in places.items()]
    assert counted(tmp_path, GENES, reads) == {(CELL, "A", "unspliced"): 3}
    assert counted(tmp_path, GENES, reads, repeat_mask=mask) == {(CELL, "A", "unspliced"): 2}


def blocks_of(position, cigar):
    blocks, joined = [], False
    for text, step in re.findall(r"(\d+)(\D)", cigar):
        length = int(text)
        if step == "M":
            blocks.append((blocks.pop()[0] if joined else position, position + length - 1))
        joined = step == "M" or (joined and step in "ID" and length <= 3)
        position += length * (step in "MND")
    return blocks


def slow_counts(transcripts, reads):
    molecules, validated = defaultdict(list), set()
    for contig, position, cigar, flag, tags in reads:
        hits = defaultdict(list)
        for model, (_, place, strand, exons) in enumerate(transcripts):
            if (place, strand) != (contig, "-" if flag else "+"):
                continue
            introns = [(x[1] + 1, y[0] - 1) for x, y in pairwise(exons)]
            for s, e in blocks_of(position, cigar):
                for a, b in exons + introns:
                    if e - s > 5 and e - 5 > a and s + 5 < b:
                        intron = (a, b) in introns
                        crosses = intron and any(s + 5 < x and e - 5 > x + 1 for x in (a - 1, b))
                        near = abs(s - a) <= 6 or abs(e - b) <= 6
                        hits[model].append((a, intron, crosses, near))
                        if crosses and "N" not in cigar:
                            validated.add((model, a))
        most = max(map(len, hits.values()), default=0)
        best = {
            model: own
            for model, own in hits.items()
            if len(own) == most and ("N" not in cigar or all(hit[3] for hit in own))
        }
        if best:
            molecules[tags["CB"], tags["UB"]].append(best)
    counts = Counter()
    for (cell, _), own in molecules.items():
        models = set.intersection(*map(set, own))
        kinds = set()
        for model in models:
            pooled = [hit for read in own for hit in read[model]]
            if any(crosses and (model, a) in validated for a, _, crosses, _ in pooled):
                kinds.add("spanning")
            else:
                kinds.add("intronic" if any(hit[1] for hit in pooled) else "exonic")
        if len(genes := {transcripts[model][0] for model in models}) == 1:
            both = "ambiguous" if "intronic" in kinds else "spliced"
            counts[cell, genes.pop(), both if "exonic" in kinds else "unspliced"] += 1
    return counts


@settings(max_examples=20)
@given(st.integers(0, 2**32))
def test_random_genes_and_reads(tmp_path, seed):
    rng, transcripts, reads = np.random.default_rng(seed), [GENES[-1]], []
    for gene in range(6):
        # Around a bin's border, on a grid, so that isoforms and reads share their edges.
        grid = 16_000 + 150 * gene + 20 * np.arange(14)
        for _ in range(rng.integers(1, 5)):
            edges = np.sort(rng.choice(grid, 2 * rng.integers(2, 5), replace=False)).tolist()
            exons = [(a, b - 1) for a, b in zip(edges[::2], edges[1::2], strict=True)]
            transcripts.append((f"G{gene}", "1", "+-"[gene % 3 == 0], exons))
        for _ in range(150):
            a, b, c = 20 * rng.integers(1, 4, 3) + rng.integers(-7, 8, 3) * (rng.random(3) < 0.3)
            middle = rng.choice(["", "2D", "9D", "3I", "4I", f"{b}N", f"{b}N"])
            cigar = f"7S{a}M" + (f"{middle}{c}M" if middle else "")
            umi = "ACGTN"[gene % 5] + "".join(rng.choice([*"ACGTN"], 2))
            tags = {"CB": str(rng.choice([CELL, "GGGGGGGG", "CCCCCCCC"])), "UB": umi}
            reads.append(("1", int(rng.choice(grid)), cigar, 16 * (gene % 3 == 0), tags))
    expected = slow_counts(transcripts, reads)
    assert expected.total() > 50
    with pytest.MonkeyPatch.context() as patch:
        # Random reads join few annotated exons, which is rightly taken for another build.
        patch.setattr("veloflow.reads.bam_check.LEAST_KNOWN_JUNCTIONS", 0)
        assert counted(tmp_path, transcripts, reads, threads=2) == expected
