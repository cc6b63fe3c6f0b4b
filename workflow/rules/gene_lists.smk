include: "gene_lists_inputs.smk"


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
