"""Gene sets and a list of transcription factors for simulated genes."""

import numpy as np
import pandas as pd

from veloflow.files import PathLike, replacing
from veloflow.gene_names import write_names

_UNRELATED_SETS = 40
_FACTOR_SHARE = 0.1
# Overlapping sets of several sizes, as GO has, so that the enrichment map has links.
_PROGRAMMES = {"development": 0.9, "differentiation": 0.7, "signalling": 0.5, "metabolism": 0.3}


def write_gene_lists(
    var: pd.DataFrame, gene_sets: PathLike, transcription_factors: PathLike, seed: int = 0
) -> None:
    """Write a GMT file with sets from each `var.true_lineage` among random ones, and factors."""
    rng = np.random.default_rng(seed)

    def draw(genes: pd.Index, count: float) -> list[str]:
        return sorted(rng.choice(genes, min(len(genes), int(np.ceil(count))), replace=False))

    sets: dict[str, list[str]] = {}
    factors = []
    for lineage, genes in var.index.groupby(var["true_lineage"].astype(str)).items():
        factors += draw(genes, _FACTOR_SHARE * len(genes))
        if lineage:
            for programme, share in _PROGRAMMES.items():
                members = draw(genes, share * len(genes)) + draw(var.index, 5)
                sets[f"{lineage} {programme}"] = sorted(set(members))
    for number in range(1, _UNRELATED_SETS + 1):
        sets[f"unrelated process {number}"] = draw(var.index, rng.uniform(8, 60))

    lines = [
        "\t".join([f"SIM:{number:04}", name, *members]) + "\n"
        for number, (name, members) in enumerate(sets.items(), 1)
    ]
    with replacing(gene_sets) as partial:
        partial.write_text("".join(lines), "utf-8")
    write_names(sorted(factors), transcription_factors)
