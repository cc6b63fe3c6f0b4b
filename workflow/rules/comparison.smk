include: "comparison_inputs.smk"


rule compare_methods:
    input:
        drivers=expand("results/{{dataset}}/{method}/drivers.tsv", method=METHODS),
        enrichment=compared_enrichment,
        marker_files=marker_files,
        expression="results/{dataset}/expression.h5ad",
    output:
        overlaps="results/{dataset}/comparison/overlaps.tsv",
        marker_ranks="results/{dataset}/comparison/marker_ranks.tsv",
        pathway_classes="results/{dataset}/comparison/pathway_classes.tsv",
        tests="results/{dataset}/comparison/tests.tsv",
    log:
        "logs/{dataset}/compare_methods.log",
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=memory(base=1000),
        runtime=minutes(base=5),
    params:
        methods=METHODS,
        settings=settings("comparison"),
        code=code("comparison"),
    script:
        "../scripts/compare_methods.py"


rule comparison:
    input:
        expand("results/{dataset}/comparison/tests.tsv", dataset=DATASETS),
