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


def gene_list_files(name, key, downloads):
    """The data set's own files, or the config's, or the downloads for its species, or none."""
    entry = DATASETS[name]
    if own := entry.get(key) or config.get(key):
        return [own] if isinstance(own, str) else list(own)
    if entry.get("species") not in MSIGDB:
        return []
    folder = f"resources/msigdb_{PROJECT.settings('gene_lists', name)['release']}"
    return [f"{folder}/{entry['species']}_{file}" for file in downloads]


def gene_sets_of(name):
    downloads = [f"{collection}.gmt" for collection in GENE_SET_COLLECTIONS]
    return gene_list_files(name, "gene_sets", downloads)


def transcription_factors_of(name):
    return gene_list_files(name, "transcription_factors", ["tfs.txt"])


def gene_sets_input(wildcards):
    return gene_sets_of(wildcards.dataset)


def transcription_factors_input(wildcards):
    return transcription_factors_of(wildcards.dataset)


def gene_sets_url(wildcards):
    names = MSIGDB[wildcards.species]
    version = f"{wildcards.release}.{names['suffix']}"
    file = f"{names[wildcards.collection]}.v{version}.symbols.gmt"
    return f"{config['gene_lists']['url'].rstrip('/')}/{version}/{file}"
