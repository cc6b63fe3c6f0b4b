rule enrichment:
    input:
        drivers="results/{dataset}/{method}/drivers.tsv",
        expression="results/{dataset}/expression.h5ad",
        gene_sets=gene_sets_input,
    output:
        enrichment="results/{dataset}/{method}/enrichment.tsv",
        enrichment_map="results/{dataset}/{method}/enrichment_map.tsv",
        gene_set_overlap="results/{dataset}/{method}/gene_set_overlap.tsv",
    log:
        "logs/{dataset}/{method}/enrichment.log",
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=memory(base=1500),
        runtime=minutes(base=15),
    params:
        settings=settings("enrichment"),
        seed=config["seed"],
        code=code("pathways"),
    script:
        "../scripts/enrichment.py"


use rule enrichment as branch_enrichment with:
    input:
        drivers="results/{dataset}/{method}/branch_drivers.tsv",
        expression="results/{dataset}/expression.h5ad",
        gene_sets=gene_sets_input,
    output:
        branch_enrichment="results/{dataset}/{method}/branch_enrichment.tsv",
        branch_enrichment_map="results/{dataset}/{method}/branch_enrichment_map.tsv",
    log:
        "logs/{dataset}/{method}/branch_enrichment.log",
