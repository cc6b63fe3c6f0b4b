def compared_enrichment(wildcards):
    if not gene_sets_of(wildcards.dataset):
        return []
    return [f"results/{wildcards.dataset}/{name}/enrichment.tsv" for name in METHODS]


def marker_files(wildcards):
    markers = PROJECT.settings("comparison", wildcards.dataset)["markers"]
    return [genes for genes in markers.values() if isinstance(genes, str)]
