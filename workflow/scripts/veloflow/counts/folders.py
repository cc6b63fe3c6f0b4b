"""The count folders of STARsolo, alevin-fry and kb."""

import json
import logging
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from anndata import AnnData

from veloflow.errors import InputError
from veloflow.files import PathLike
from veloflow.reads.cells import choose_cells
from veloflow.reads.matrices import (
    LAYERS,
    assign_ambiguous,
    counts_adata,
    molecules_per_barcode,
    read_kb_counts,
    read_matrix,
    read_names,
    read_rows,
    take_cells,
)

logger = logging.getLogger(__name__)

# Folders within a program's output that lead to its counts.
_WAYS_DOWN = ("", "*Solo.out/Velocyto/", "Velocyto/", "af_quant/")
_FILTERED = ("filtered", "counts_filtered")
_UNFILTERED = ("raw", "counts_unfiltered")


def read_folder(path: PathLike, nuclei: bool = False, barcodes: PathLike | None = None) -> AnnData:
    """The layers spliced, unspliced and ambiguous, by barcode and gene id.

    `path` is the program's output folder or any folder on the way to its matrices. The cells are
    those of the file `barcodes`, or else the program's own, or else those above the knee.
    """
    order = (*_UNFILTERED, *_FILTERED) if barcodes else (*_FILTERED, *_UNFILTERED)
    folder, reader = _find(Path(path), order)
    counts = reader(folder, nuclei)
    counts.obs_names = counts.obs_names.str.removesuffix("-1")
    if barcodes is None and _is_filtered(folder):
        return counts
    cells, origin = choose_cells(molecules_per_barcode(counts), barcodes)
    logger.info("%s: %d of %d barcodes are cells, by the %s", path, len(cells), len(counts), origin)
    return take_cells(counts, cells)


def _find(path: Path, order: tuple[str, ...]) -> tuple[Path, Callable[[Path, bool], AnnData]]:
    readers = {
        "unspliced.mtx": _read_starsolo,
        "quants_mat.mtx": _read_alevin,
        "cells_x_genes.nascent.mtx": _read_kb,
    }
    for last in (".", *order, "alevin"):
        for name, reader in readers.items():
            found = {f.parent for way in _WAYS_DOWN for f in path.glob(f"{way}{last}/{name}*")}
            if len(found) > 1:
                raise InputError(f"{path} holds several samples' counts. Name one: {min(found)}.")
            if found:
                return found.pop(), reader
    holds = ", ".join(sorted(file.name for file in path.iterdir())[:10]) or "nothing"
    raise InputError(
        f"{path} holds no unspliced counts, only {holds}. Give the output of STARsolo with "
        "--soloFeatures Gene Velocyto, of alevin-fry in USA mode, or of kb count --workflow nac. "
        "A Cell Ranger folder goes in the sample sheet's column `bam`."
    )


def _is_filtered(folder: Path) -> bool:
    permit_list = folder.resolve().parent / "generate_permit_list.json"
    if permit_list.exists():
        return bool(json.loads(permit_list.read_text()).get("permit-list-type") == "filtered")
    return folder.resolve().name in _FILTERED


def _read_starsolo(folder: Path, nuclei: bool) -> AnnData:
    """Its layers follow velocyto's rules, for nuclei as for cells."""
    barcodes = read_names(folder, "barcodes.tsv")
    features = [(row[0], row[:2][-1]) for row in read_rows(folder, "features.tsv")]
    genes = pd.DataFrame(features, columns=["gene_id", "symbol"])
    shape = len(genes), len(barcodes)
    layers = {name: read_matrix(folder, f"{name}.mtx", shape).T for name in LAYERS}
    return counts_adata(layers, barcodes, genes)


def _read_alevin(folder: Path, nuclei: bool) -> AnnData:
    """The columns are all genes spliced, then all unspliced, then all ambiguous."""
    barcodes = read_names(folder, "quants_mat_rows.txt")
    columns = read_names(folder, "quants_mat_cols.txt")
    ids = columns[: len(columns) // 3]
    if columns != [f"{gene}{suffix}" for suffix in ("", "-U", "-A") for gene in ids]:
        raise InputError(
            f"{folder} is not in USA mode, so it has no unspliced counts. Run alevin-fry quant "
            "with a splici or spliceu index and its three-column t2g file."
        )
    matrix = read_matrix(folder, "quants_mat.mtx", (len(barcodes), len(columns)))
    spliced, unspliced, ambiguous = (matrix[:, n * len(ids) : (n + 1) * len(ids)] for n in range(3))
    names = folder.resolve().parent / "gene_id_to_name.tsv"
    rows = read_rows(names.parent, names.name) if names.exists() else []
    symbols = {row[0]: row[-1] for row in rows}
    genes = pd.DataFrame({"gene_id": ids, "symbol": [symbols.get(gene, gene) for gene in ids]})
    return counts_adata(assign_ambiguous(spliced, unspliced, ambiguous, nuclei), barcodes, genes)


def _read_kb(folder: Path, nuclei: bool) -> AnnData:
    return read_kb_counts(folder, nuclei)[0]
