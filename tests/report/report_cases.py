"""A finished analysis drawn from geometry, so that tests of the report know every value in it."""

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

GENES = [f"Gene{number}" for number in range(60)]


def fan(names, cells=1200, trust="high", seed=0):
    """Arms that leave one root type. Each holds up to three types, and its arrows run outward."""
    rng = np.random.default_rng(seed)
    arms = [names[start : start + 3] for start in range(1, len(names), 3)]
    arm, time = rng.integers(len(arms), size=cells), rng.random(cells)
    angle = (2.4 * (arm + 0.5) / len(arms) - 1.2) * np.minimum(3 * time, 1) ** 2
    outward = np.c_[np.cos(angle), np.sin(angle)]
    types = [
        names[0] if t < 0.25 else arms[a][int((t - 0.25) / 0.75 * len(arms[a]))]
        for a, t in zip(arm, time, strict=True)
    ]
    onset = np.linspace(0.2, 0.7, len(GENES))
    own = arm[:, None] == np.arange(len(GENES)) % len(arms)
    spliced, unspliced = (
        (
            own / (1 + np.exp((onset - time[:, None] - lead) / 0.08)) + rng.random(own.shape) / 10
        ).astype(np.float32)
        for lead in (0, 0.1)
    )
    obs = pd.DataFrame(
        {
            "type": pd.Categorical(types, names),
            "confidence": 1 - 0.95 * time**3,
            "velocity_pseudotime": time,
            "sample": pd.Categorical(rng.choice(["a", "b"], cells)),
            "sample_mixing": 0.9,
            "spliced_counts": rng.poisson(4000 + 2000 * time),
            "unspliced_counts": rng.poisson(1000, cells),
            "n_genes": rng.poisson(1500, cells),
            "mito_share": rng.random(cells) / 20,
        },
        index=[f"cell{number}" for number in range(cells)],
    )
    flow = sparse.lil_matrix((len(names), len(names)))
    for chain in arms:
        for source, target in zip([names[0], *chain], chain, strict=False):
            flow[names.index(target), names.index(source)] = 0.2
    record = {"cell_type": "type", "basis": "umap", "method": "deepvelo_oriented", "seed": 7}
    record["verdict"] = {"trust": trust, "reasons": ["Separate sets of genes agree."]}
    adata = AnnData(
        sparse.csr_matrix(spliced),
        obs,
        pd.DataFrame(index=GENES),
        layers={"Ms": spliced, "Mu": unspliced, "velocity": unspliced - spliced},
        obsm={
            "X_umap": 10 * time[:, None] * outward + rng.normal(0, 0.35, (cells, 2)),
            "velocity_umap": outward,
            "X_pca": np.zeros((cells, 5)),
        },
        uns={
            "veloflow": record,
            "paga": {"transitions_confidence": flow.tocsr()},
            "neighbors": {"params": {"n_neighbors": 30, "use_rep": "X_pca"}},
        },
    )
    return adata, _tables(obs, [chain[-1] for chain in arms], arm, time)


def _tables(obs, ends, arm, time):
    def per_end(rows):
        return pd.concat([rows(place, end) for place, end in enumerate(ends)], ignore_index=True)

    def ranked(place):
        genes = sorted(GENES, key=lambda gene: GENES.index(gene) % len(ends) != place)
        return pd.DataFrame({"gene": genes, "rank": range(1, len(genes) + 1)})

    def pathways(place, end):
        terms = [f"{end} programme {n}" for n in range(6)]
        table = pd.DataFrame({"lineage": end, "term": terms, "name": terms, "source": "go"})
        sizes = {"class": "other", "set_size": 20, "overlap": 5, "genes": "Gene1,Gene2"}
        return table.assign(**sizes, adjusted_p_value=np.geomspace(1e-12, 0.01, 6))

    def links(place, end):
        terms = pathways(place, end)["term"].to_numpy()
        pairs = {"term_a": terms[[0, 0, 1, 4]], "term_b": terms[[1, 2, 2, 5]]}
        return pd.DataFrame({"lineage": end, **pairs, "similarity": 0.6})

    cells = pd.DataFrame({"cell": obs.index, "pseudotime": time})
    falling = np.linspace(0.9, 0.1, len(GENES))
    undecided = np.clip(1.5 - 3 * time, 0, 1)
    return {
        "scores": pd.DataFrame(
            [("deepvelo_oriented", "direction_2d", group, 0.625) for group in ("all", "A > B")],
            columns=["method", "score", "group", "value"],
        ),
        "trajectories": per_end(
            lambda place, end: cells[(arm == place) | (time < 0.25)].assign(trajectory=end)
        ),
        "fates": per_end(
            lambda place, end: cells[["cell"]].assign(
                lineage=end, probability=undecided / len(ends) + (1 - undecided) * (arm == place)
            )
        ),
        "drivers": per_end(
            lambda place, end: ranked(place).assign(lineage=end, correlation=falling)
        ),
        "regulators": per_end(
            lambda place, end: ranked(place).assign(
                trajectory=end,
                score=falling,
                targets=(10 * falling).astype(int),
                significant=falling > 0.8,
            )
        ),
        "enrichment": per_end(pathways),
        "enrichment_map": per_end(links),
    }
