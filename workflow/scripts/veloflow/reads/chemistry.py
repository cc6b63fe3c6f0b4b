"""Where each technology has its barcode, UMI and cDNA, and which barcodes it can have."""

import os
import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from kb_python.config import TECHNOLOGIES
from ngs_tools.chemistry import get_chemistry

from veloflow.errors import InputError, did_you_mean
from veloflow.files import PathLike
from veloflow.reads.lines import read_lines
from veloflow.sheets import column_key

SCI = "sci-rna-seq3"
# Tried in this order. 10x's 5' kits up to v2 have the barcodes and layout of 10xv2.
DETECTED = ("10xv3", "10xv2", "10xv4", "10xmultiome")
_SPANS = r"-?\d+,-?\d+,-?\d+(?:,\d+,\d+,\d+)*"
# On plates, each row of the sample sheet is one cell.
_WITHOUT_KB_STRING = {
    SCI: "0,0,10,0,24,34:0,16,24:1,0,0",
    "bulk": "-1,-1,-1:-1,-1,-1:0,0,0,1,0,0",
    "smartseq2": "-1,-1,-1:-1,-1,-1:0,0,0,1,0,0",
    "smartseq3": "-1,-1,-1:0,11,19:0,22,0,1,0,0",
    "stormseq": "-1,-1,-1:1,0,8:0,0,0,1,14,0",
}


class Span(NamedTuple):
    """As in kallisto: 0-based, and an end of 0 is the end of the read."""

    file: int
    start: int
    end: int

    def cut(self, files: list[pa.Array]) -> pa.Array:
        return pc.utf8_slice_codeunits(files[self.file], self.start, self.end or None)


@dataclass(frozen=True)
class Chemistry:
    name: str
    barcode: tuple[Span, ...]
    umi: tuple[Span, ...]
    cdna: tuple[Span, ...]
    on_list: PathLike | None = None

    @property
    def technology(self) -> str:
        """The string that kb takes."""
        return ":".join(
            ",".join(str(number) for span in part for number in span) or "-1,-1,-1"
            for part in (self.barcode, self.umi, self.cdna)
        )

    @property
    def files(self) -> int:
        return 1 + max(span.file for span in (*self.barcode, *self.umi, *self.cdna))


def from_string(name: str, technology: str, on_list: PathLike | None = None) -> Chemistry:
    barcode, umi, cdna = (
        tuple(Span(*row) for row in np.array(part.split(","), int).reshape(-1, 3).tolist())
        if not part.startswith("-")
        else ()
        for part in technology.split(":")
    )
    return Chemistry(name, barcode, umi, cdna, on_list)


def _known() -> dict[str, Chemistry]:
    known = {name: from_string(name, string) for name, string in _WITHOUT_KB_STRING.items()}
    for technology in TECHNOLOGIES:
        name, kit = technology.name.lower(), technology.chemistry
        if technology.show and name not in known:
            on_list = kit.whitelist_path if kit.has_whitelist else None
            known[name] = from_string(name, kit.to_kallisto_bus_arguments()["-x"], on_list)
    multiome = get_chemistry("10xMultiome").chemistry("gex").whitelist_path
    known["10xmultiome"] = replace(known["10xv3"], name="10xmultiome", on_list=multiome)
    known["scrbseq"] = known["scrubseq"]
    return known


def find_chemistry(text: str) -> Chemistry:
    """By name, in any case and with or without hyphens, or from kb's barcode:umi:cDNA string."""
    bare = text.replace(" ", "")
    if re.fullmatch(rf"{_SPANS}:{_SPANS}:(?!-){_SPANS}", bare):
        return from_string(bare, bare)
    known = _known()
    by_key = {column_key(name): chemistry for name, chemistry in known.items()}
    if column_key(text) not in by_key:
        raise InputError(
            f"The chemistry {text!r} is neither a known name nor a string such as "
            f"0,0,16:0,16,28:1,0,0. {did_you_mean(text, known)}"
        )
    return by_key[column_key(text)]


def read_on_list(path: PathLike) -> list[pa.ChunkedArray]:
    """The whole barcodes, or else a list for each of their segments, as bustools takes them."""
    lines = pc.ascii_trim_whitespace(pa.chunked_array(read_lines(path), pa.string()))
    lines = lines.filter(pc.greater(pc.binary_length(lines), 0))
    if not len(lines):
        raise InputError(f"{os.fspath(path)} lists no barcodes. It needs one on each line.")
    segments = len(lines[0].as_py().split())
    if segments == 1:
        return [lines]
    fields = pc.ascii_split_whitespace(lines)
    return [pc.list_flatten(pc.list_slice(fields, n, n + 1)) for n in range(segments)]


def hit_rates(chemistry: Chemistry, samples: list[list[pa.Array]]) -> list[float]:
    """For each sample of a lane's files, the share of reads whose barcode is on the on-list."""
    assert chemistry.on_list is not None
    lists = read_on_list(chemistry.on_list)
    segments = [
        pa.chunked_array([span.cut(files) for files in samples]) for span in chemistry.barcode
    ]
    if len(lists) != len(segments):
        segments, lists = [pc.binary_join_element_wise(*segments, "")], lists[:1]
    hits = np.ones(len(segments[0]), bool)
    for seen, allowed in zip(segments, lists, strict=True):
        # The sample is the smaller side, so it is the one that is hashed.
        found = allowed.filter(pc.is_in(allowed, seen.combine_chunks()))
        hits &= pc.is_in(seen, found.combine_chunks()).to_numpy()
    ends = np.cumsum([len(files[0]) for files in samples])
    return [float(part.mean()) for part in np.split(hits, ends[:-1])]
