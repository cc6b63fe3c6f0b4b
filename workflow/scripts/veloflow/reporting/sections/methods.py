"""A methods paragraph that says what was done to this data set, and its references."""

import re
from collections.abc import Iterator

from veloflow import __version__
from veloflow.reporting.blocks import Passage, Section
from veloflow.reporting.results import Results

_REFERENCES = {
    "activepathways": "Paczkowska M, et al. Integrative pathway enrichment analysis of "
    "multivariate omics data. Nat Commun. 2020;11:735.",
    "cellrank": "Lange M, et al. CellRank for directed single-cell fate mapping. Nat Methods. "
    "2022;19:159–170.",
    "deepvelo": "Cui H, et al. DeepVelo: deep learning extends RNA velocity to multi-lineage "
    "systems with cell-specific kinetics. Genome Biol. 2024;25:27.",
    "gseapy": "Fang Z, Liu X, Peltz G. GSEApy: a comprehensive package for performing gene set "
    "enrichment analysis in Python. Bioinformatics. 2022. doi:10.1093/bioinformatics/btac757.",
    "harmony": "Korsunsky I, et al. Fast, sensitive and accurate integration of single-cell data "
    "with Harmony. Nat Methods. 2019;16:1289–1296.",
    "kb": "Sullivan DK, et al. kallisto, bustools and kb-python for quantifying bulk, single-cell "
    "and single-nucleus RNA-seq. Nat Protoc. 2025;20:587–607.",
    "paga": "Wolf FA, et al. PAGA: graph abstraction reconciles clustering with trajectory "
    "inference through a topology preserving map of single cells. Genome Biol. 2019;20:59.",
    "scvelo": "Bergen V, et al. Generalizing RNA velocity to transient cell states through "
    "dynamical modeling. Nat Biotechnol. 2020;38:1408–1414.",
    "tenet": "Kim J, et al. TENET: gene network reconstruction using transfer entropy reveals key "
    "regulatory factors from single cell transcriptomic data. Nucleic Acids Res. 2021. "
    "doi:10.1093/nar/gkaa1014.",
    "velocyto": "La Manno G, et al. RNA velocity of single cells. Nature. 2018;560:494–498.",
    "vetra": "Weng G, Kim J, Won KJ. VeTra: a tool for trajectory inference based on RNA velocity. "
    "Bioinformatics. 2021. doi:10.1093/bioinformatics/btab364.",
}
_COUNTERS = {"kb": "kb-python [kb]", "veloflow": "velocyto's rules [velocyto]"}
_METHODS = {
    "deepvelo_oriented": "a graph network of cell-specific kinetic rates after DeepVelo "
    "[deepvelo], trained towards the neighbours that unspliced counts mark as lying ahead "
    "(deepvelo_oriented)",
    "deepvelo": "a reimplementation of DeepVelo [deepvelo]",
    "scvelo_steady_state": "scVelo's steady-state model [scvelo]",
    "scvelo_stochastic": "scVelo's stochastic model [scvelo]",
    "scvelo_dynamical": "scVelo's dynamical model [scvelo]",
}
_ENDS = {
    "ends": "found as the ends of the velocity flow",
    "gpcca": "found by GPCCA",
    "named": "set to known cell types",
}
_AGAINST = {
    "probability": "each fate probability",
    "commitment": "commitment to each fate (the probability gained, times pseudotime)",
}
_TESTS = {
    "calibrated": "ActivePathways' ordered test [activepathways], with calibrated p-values",
    "ordered": "ActivePathways' ordered test [activepathways]",
    "over_representation": "GSEApy's over-representation test [gseapy]",
    "gsea": "GSEApy's preranked GSEA [gseapy]",
}


def methods(results: Results) -> Section:
    cited: list[str] = []

    def number(match: re.Match[str]) -> str:
        if match[1] not in cited:
            cited.append(match[1])
        return f"[{cited.index(match[1]) + 1}]"

    text = " ".join([*_to_velocity(results), *_after_velocity(results)])
    text = re.sub(rf"\[({'|'.join(_REFERENCES)})\]", number, text)
    references = [f"{place}. {_REFERENCES[key]}" for place, key in enumerate(cited, 1)]
    lead = "Written for this data set, to paste into a manuscript. Add where your data came from."
    blocks = [Passage("Methods paragraph", [text]), Passage("References", references)]
    return Section("Methods", lead, blocks)


def _to_velocity(results: Results) -> Iterator[str]:
    adata = results.adata
    seed = f" (seed {results.record['seed']})"
    yield f"RNA velocity [velocyto] was analysed with veloflow {__version__}{seed}."
    if counters := sorted({_COUNTERS[sample["counter"]] for sample in results.read_samples}):
        yield f"Spliced and unspliced molecules were counted with {' and '.join(counters)}."
    neighbours = adata.uns["neighbors"]["params"]
    components = f"{adata.obsm['X_pca'].shape[1]} principal components"
    space = {"X_pca": components, "X_harmony": f"{components} corrected by Harmony [harmony]"}
    yield (
        f"Following scVelo [scvelo], counts of {adata.n_vars:,} variable genes in {adata.n_obs:,} "
        f"cells were normalised to the median cell size and averaged over "
        f"{neighbours['n_neighbors']} nearest neighbours, found in "
        f"{space.get(neighbours['use_rep'], 'a supplied representation')}."
    )
    yield f"Velocities were estimated with {_METHODS[results.record['method']]}."
    yield (
        "Their direction was tested, without labels, by finding it from each half of the genes "
        f"and checking it on the other half (verdict: {results.trust})."
    )
    if others := [_METHODS[method] for method in results.other_methods]:
        yield f"They were compared with those of {' and '.join(others)}."
    yield "Flow between cell types was summarised by directed PAGA [paga]."


def _after_velocity(results: Results) -> Iterator[str]:
    def published(stage: str) -> bool:
        return bool(results.settings.get(stage, {}).get("method") == "published")

    tables = results.tables
    if "trajectories" in tables:
        yield (
            "Trajectories were inferred by a reimplementation of VeTra [vetra]."
            if published("trajectories")
            else "Trajectories were traced along the velocity graph from each root to each end, "
            "and their cells ordered on principal curves as in VeTra [vetra]."
        )
    if "regulators" in tables:
        yield "Transcription factors were ranked along each trajectory by " + (
            "their number of targets, with a reimplementation of TENET [tenet]."
            if published("regulators")
            else "transfer entropy into unspliced RNA, a variant of TENET [tenet]."
        )
    if len(results.fates.columns):
        ends = _ENDS.get(results.record.get("fates", {}).get("method"))
        yield f"Terminal states were {ends}." if ends else "Terminal states were determined."
        yield "Fate probabilities were computed as in CellRank [cellrank]."
    if len(tables.get("drivers", ())):
        against = _AGAINST.get(results.settings.get("drivers", {}).get("against"), "each fate")
        yield f"Genes were ranked as drivers by their correlation with {against}."
    if len(tables.get("branch_drivers", ())):
        yield (
            "The velocity graph was divided into branches, and genes were ranked by their "
            "correlation with each branch's pseudotime."
        )
    if "enrichment" in tables or "branch_enrichment" in tables:
        test = _TESTS.get(results.settings.get("enrichment", {}).get("test"))
        sources = tables["gene_set_overlap"]["source"] if "gene_set_overlap" in tables else []
        named = f" ({', '.join(sources)})" if len(sources) else ""
        yield f"Drivers were tested for enriched gene sets{named}{f' by {test}' if test else ''}."
