# MSigDB's names: the suffix of a release, and the collections.
MSIGDB = {
    "human": {
        "suffix": "Hs",
        "go_bp": "c5.go.bp",
        "go_mf": "c5.go.mf",
        "reactome": "c2.cp.reactome",
    },
    "mouse": {
        "suffix": "Mm",
        "go_bp": "m5.go.bp",
        "go_mf": "m5.go.mf",
        "reactome": "m2.cp.reactome",
    },
}
GENE_SET_COLLECTIONS = ["go_bp", "go_mf", "reactome"]
GENE_LIST_SOURCE = {
    "url": "https://data.broadinstitute.org/gsea-msigdb/msigdb/release",
    "release": "2023.2",
} | config.get("gene_lists", {})


def gene_list_files(name, key, downloads):
    """The data set's own files, or the config's, or the downloads for its species, or none."""
    entry = config["datasets"][name]
    if own := entry.get(key) or config.get(key):
        return [own] if isinstance(own, str) else list(own)
    if entry.get("species") not in MSIGDB:
        return []
    folder = f"resources/msigdb_{GENE_LIST_SOURCE['release']}"
    return [f"{folder}/{entry['species']}_{file}" for file in downloads]


def gene_sets_input(wildcards):
    downloads = [f"{collection}.gmt" for collection in GENE_SET_COLLECTIONS]
    return gene_list_files(wildcards.dataset, "gene_sets", downloads)


def transcription_factors_input(wildcards):
    return gene_list_files(wildcards.dataset, "transcription_factors", ["tfs.txt"])


def gene_sets_url(wildcards):
    names = MSIGDB[wildcards.species]
    version = f"{wildcards.release}.{names['suffix']}"
    file = f"{names[wildcards.collection]}.v{version}.symbols.gmt"
    return f"{GENE_LIST_SOURCE['url'].rstrip('/')}/{version}/{file}"


rule download_gene_sets:
    output:
        gmt="resources/msigdb_{release}/{species}_{collection}.gmt",
    log:
        "logs/msigdb_{release}/{species}_{collection}/download_gene_sets.log",
    wildcard_constraints:
        species="|".join(MSIGDB),
        collection="|".join(GENE_SET_COLLECTIONS),
    localrule: True
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=500,
        runtime=15,
    params:
        url=gene_sets_url,
    script:
        "../scripts/download_gene_sets.py"


rule transcription_factors:
    input:
        gmt="resources/msigdb_{release}/{species}_go_mf.gmt",
    output:
        names="resources/msigdb_{release}/{species}_tfs.txt",
    log:
        "logs/msigdb_{release}/{species}/transcription_factors.log",
    wildcard_constraints:
        species="|".join(MSIGDB),
    localrule: True
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=500,
        runtime=5,
    script:
        "../scripts/transcription_factors.py"
