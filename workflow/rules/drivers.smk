rule drivers:
    input:
        velocity="results/{dataset}/{method}/velocity.h5ad",
        expression="results/{dataset}/expression.h5ad",
        along="results/{dataset}/{method}/fates.tsv",
        transcription_factors=transcription_factors_input,
    output:
        table="results/{dataset}/{method}/drivers.tsv",
    log:
        "logs/{dataset}/{method}/drivers.log",
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=memory(base=1000, per_input_mb=1),
        runtime=minutes(base=5, per_input_gb=5),
    params:
        along="fates",
        settings=settings("drivers"),
        code=code("driver_genes"),
    script:
        "../scripts/drivers.py"


use rule drivers as branch_drivers with:
    input:
        velocity="results/{dataset}/{method}/velocity.h5ad",
        expression="results/{dataset}/expression.h5ad",
        along="results/{dataset}/{method}/branches.tsv",
        transcription_factors=transcription_factors_input,
    output:
        table="results/{dataset}/{method}/branch_drivers.tsv",
    log:
        "logs/{dataset}/{method}/branch_drivers.log",
    params:
        along="branches",
        settings={},
        code=code("driver_genes"),
