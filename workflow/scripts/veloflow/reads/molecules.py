"""From classes of reads to molecules in layers: velocyto's rules for a barcode and UMI."""

from collections.abc import Iterator
from concurrent.futures import Executor
from threading import Lock

import numpy as np
import pyarrow as pa
from numba import njit

from veloflow.reads.lines import as_bytes
from veloflow.reads.matching import Matches, mix
from veloflow.reads.models import Models

SPLICED, UNSPLICED, AMBIGUOUS = range(3)
UMI_BITS = 38  # 16 bases of A, C, G, T or N
BUCKETS = 64
SEEN_BITS = 22
_EXON, _INTRON, _SPANNING = 1, 2, 4


class Molecules:
    """Gathers each distinct (barcode, UMI, class) in 12 bytes. Any thread may add to it.

    Reads with one barcode and UMI may lie anywhere in the genome, so none can be counted before
    the file has ended. They are kept in buckets by barcode, each of which is then counted alone.
    """

    def __init__(self, models: Models, barcodes: list[str]) -> None:
        self.models = models
        self.barcodes = {barcode: number for number, barcode in enumerate(barcodes)}
        self.validated = np.zeros(len(models.model_of_exon), np.bool_)
        self._buckets: list[list[tuple[np.ndarray, np.ndarray]]] = [[] for _ in range(BUCKETS)]
        self._class_sizes = [np.zeros(1, np.int32)]
        self._class_hits = [np.zeros(0, np.int32)]
        self._classes = 0
        # Shared without a lock: a lost entry only stores a read twice, which changes no count.
        self._seen = np.zeros(1 << SEEN_BITS, np.uint64)
        self._lock = Lock()

    def number(self, barcodes: pa.Array) -> np.ndarray:
        """A number for each read's barcode. Those given at the start come first."""
        encoded = barcodes.dictionary_encode()
        distinct = encoded.dictionary.to_numpy(zero_copy_only=False)
        known = self.barcodes
        with self._lock:
            numbers = [known.setdefault(name.removesuffix("-1"), len(known)) for name in distinct]
        return np.array(numbers, np.int64)[encoded.indices.to_numpy()]  # type: ignore[no-any-return]

    def add(self, barcodes: np.ndarray, umis: pa.Array, matches: Matches) -> None:
        """Reads whose barcode number is negative are passed over."""
        keys, classes = _unseen(
            barcodes, *as_bytes(umis), matches.read_class, matches.class_hashes, self._seen
        )
        bucket = ((keys >> UMI_BITS) % BUCKETS).astype(np.uint8)
        ends = np.cumsum(np.bincount(bucket, minlength=BUCKETS))
        members = np.split(np.argsort(bucket, kind="stable"), ends[:-1])
        with self._lock:
            classes += self._classes
            self._classes += len(matches.class_hashes)
            self._class_sizes.append(np.diff(matches.class_offsets).astype(np.int32))
            self._class_hits.append(matches.class_hits)
            for pieces, rows in zip(self._buckets, members, strict=True):
                pieces.append((keys[rows], classes[rows]))

    def count(self, pool: Executor) -> Iterator[np.ndarray]:
        """Empties the buckets into arrays with the rows barcode, gene, layer and count."""
        offsets = np.cumsum(np.concatenate(self._class_sizes))
        hits = np.concatenate(self._class_hits)

        def count_bucket(pieces: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
            keys, classes = (np.concatenate(column) for column in zip(*pieces, strict=True))
            pieces.clear()
            order = np.argsort(keys)
            found = _resolve(
                keys[order], classes[order], offsets, hits, self.models, self.validated
            )
            codes, counts = np.unique(found, return_counts=True)
            return np.array([codes >> 32, codes >> 2 & (1 << 30) - 1, codes & 3, counts], np.int32)

        return pool.map(count_bucket, self._buckets)


@njit(cache=True, nogil=True)
def _unseen(
    barcodes: np.ndarray,
    umi_offsets: np.ndarray,
    umis: np.ndarray,
    read_class: np.ndarray,
    class_hashes: np.ndarray,
    seen: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    keys, classes, kept = np.empty(len(barcodes), np.int64), np.empty_like(read_class), 0
    for read in range(len(barcodes)):
        if barcodes[read] < 0 or read_class[read] < 0:
            continue
        umi = 0
        for index in range(umi_offsets[read], umi_offsets[read + 1]):
            # These bits of a letter are 0 to 3 for A, C, T and G, and 7 for N.
            umi = 5 * umi + min(umis[index] >> 1 & 7, 4)
        key = barcodes[read] << UMI_BITS | umi & (1 << UMI_BITS) - 1
        digest = mix(class_hashes[read_class[read]], np.uint64(key))
        slot = digest >> np.uint64(64 - SEEN_BITS)
        if seen[slot] != digest:
            seen[slot], keys[kept], classes[kept] = digest, key, read_class[read]
            kept += 1
    return keys[:kept], classes[:kept]


@njit(cache=True, nogil=True)
def _resolve(
    keys: np.ndarray,
    classes: np.ndarray,
    offsets: np.ndarray,
    hits: np.ndarray,
    models: Models,
    validated: np.ndarray,
) -> np.ndarray:
    """barcode << 32 | gene << 2 | layer for each molecule that fits one gene. Keys are sorted."""
    model_of_exon, genes = models.model_of_exon, models.gene
    found, molecules = np.empty(len(keys), np.int64), 0
    # A model fits a molecule if it has fitted every one of its reads, up to the last.
    fitted_until = np.full(len(genes), -2, np.int64)
    kinds = np.zeros(len(genes), np.uint8)
    first = 0
    for read in range(len(keys)):
        if keys[read] != keys[first]:
            first = read
        begin, end = offsets[classes[read]], offsets[classes[read] + 1]
        for index in range(begin, end):
            hit = hits[index]
            model = model_of_exon[hit >> 2]
            if read == first and fitted_until[model] != read:
                kinds[model] = 0
            elif fitted_until[model] < read - 1:
                continue
            fitted_until[model] = read
            kinds[model] |= _INTRON if hit & 2 else _EXON
            if hit & 1 and validated[hit >> 2]:
                kinds[model] |= _SPANNING
        if read + 1 < len(keys) and keys[read + 1] == keys[read]:
            continue
        gene, one_gene, exon_only, intronic = -1, True, False, False
        for index in range(begin, end):
            model = model_of_exon[hits[index] >> 2]
            if fitted_until[model] == read:
                one_gene &= gene < 0 or gene == genes[model]
                gene = genes[model]
                exon_only |= kinds[model] == _EXON
                intronic |= kinds[model] & (_INTRON | _SPANNING) == _INTRON
        if gene >= 0 and one_gene:
            layer = UNSPLICED if not exon_only else AMBIGUOUS if intronic else SPLICED
            found[molecules] = keys[read] >> UMI_BITS << 32 | gene << 2 | layer
            molecules += 1
    return found[:molecules]
