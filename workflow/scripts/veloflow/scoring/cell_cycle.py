"""Each cell's phase of the cell cycle, by scanpy's scores."""

import logging

import pandas as pd
from anndata import AnnData

from veloflow.gene_names import match_genes

logger = logging.getLogger(__name__)

# The genes of Tirosh et al. 2016, with the present symbols of those renamed since.
S_GENES = """
    ATAD2 BLM BRIP1 CASP8AP2 CCNE2 CDC45 CDC6 CDCA7 CENPU CHAF1B CLSPN DSCC1 DTL E2F8 EXO1 FEN1
    GINS2 GMNN HELLS MCM2 MCM4 MCM5 MCM6 MLF1IP MSH2 NASP PCNA POLA1 POLD3 PRIM1 RAD51 RAD51AP1 RFC2
    RPA2 RRM1 RRM2 SLBP TIPIN TYMS UBR7 UHRF1 UNG USP1 WDR76
"""
G2M_GENES = """
    ANLN ANP32E AURKA AURKB BIRC5 BUB1 CBX5 CCNB2 CDC20 CDC25C CDCA2 CDCA3 CDCA8 CDK1 CENPA CENPE
    CENPF CKAP2 CKAP2L CKAP5 CKS1B CKS2 CTCF DLGAP5 ECT2 FAM64A G2E3 GAS2L3 GTSE1 HJURP HMGB2 HMMR
    HN1 JPT1 KIF11 KIF20B KIF23 KIF2C LBR MKI67 NCAPD2 NDC80 NEK2 NUF2 NUSAP1 PIMREG PSRC1 RANGAP1
    SMC4 TACC3 TMPO TOP2A TPX2 TTK TUBB4B UBE2C
"""
_LEAST_GENES = 5
_COLUMNS = {"S_score": "s_score", "G2M_score": "g2m_score", "phase": "phase"}


def cell_cycle(adata: AnnData, *, seed: int = 0) -> pd.DataFrame:
    """`cell`, `s_score`, `g2m_score` and `phase`, from all expressed genes (`adata.raw`).

    Writes the last three in `obs`. The table is empty where the data lacks the genes.
    """
    expression = adata.raw or adata
    s, g2m = (
        match_genes(expression.var, genes.split())["position"].unique()
        for genes in (S_GENES, G2M_GENES)
    )
    logger.info("The data has %d S-phase and %d G2/M genes", len(s), len(g2m))
    if min(len(s), len(g2m)) < _LEAST_GENES:
        return pd.DataFrame(columns=["cell", *_COLUMNS.values()])

    from scanpy.tl import score_genes_cell_cycle

    scored = AnnData(expression.X)
    names = scored.var_names
    score_genes_cell_cycle(scored, s_genes=names[s], g2m_genes=names[g2m], random_state=seed)
    table = scored.obs.rename(columns=_COLUMNS).set_axis(adata.obs_names)
    adata.obs[list(table)] = table
    return table.rename_axis("cell").reset_index()
