rule score_method:
    input:
        velocity="results/{dataset}/{method}/velocity.h5ad",
    output:
        cell_scores="results/{dataset}/{method}/cell_scores.tsv",
        gene_scores="results/{dataset}/{method}/gene_scores.tsv",
        boundary_scores="results/{dataset}/{method}/boundary_scores.tsv",
        checks="results/{dataset}/{method}/checks.tsv",
    log:
        "logs/{dataset}/{method}/score_method.log",
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=memory(base=1000, per_input_mb=1.2),
        runtime=minutes(base=5, per_input_gb=2),
    params:
        transitions=dataset("transitions", []),
        checks=settings("checks"),
        code=code("scoring.measures", "scoring.checks", "h5ad"),
    script:
        "../scripts/score_method.py"


rule scores:
    input:
        **{
            table: expand(
                "results/{{dataset}}/{method}/{table}.tsv", method=METHODS, table=table
            )
            for table in ("cell_scores", "gene_scores", "boundary_scores")
        },
    output:
        scores="results/{dataset}/scores.tsv",
        tests="results/{dataset}/score_tests.tsv",
    log:
        "logs/{dataset}/scores.log",
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=memory(base=500, per_input_mb=10),
        runtime=minutes(base=5),
    params:
        methods=METHODS,
        code=code("scoring.summary", "files"),
    script:
        "../scripts/scores.py"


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
