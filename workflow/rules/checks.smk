rule checks:
    input:
        velocity="results/{dataset}/{method}/velocity.h5ad",
    output:
        table="results/{dataset}/{method}/checks.tsv",
    log:
        "logs/{dataset}/{method}/checks.log",
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=memory(base=1000, per_input_mb=0.3),
        runtime=minutes(base=5, per_input_gb=5),
    params:
        settings=settings("checks"),
        code=code("scoring.checks"),
    script:
        "../scripts/checks.py"


rule cell_cycle:
    input:
        expression="results/{dataset}/expression.h5ad",
    output:
        table="results/{dataset}/cell_cycle.tsv",
    log:
        "logs/{dataset}/cell_cycle.log",
    conda:
        "../../envs/preprocess.yaml"
    threads: 1
    resources:
        mem_mb=memory(base=1000, per_input_mb=1.5),
        runtime=minutes(base=5, per_input_gb=5),
    params:
        seed=config["seed"],
        code=code("scoring.cell_cycle"),
    script:
        "../scripts/cell_cycle.py"
