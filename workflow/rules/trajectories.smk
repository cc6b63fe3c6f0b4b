rule trajectories:
    input:
        velocity="results/{dataset}/{method}/velocity.h5ad",
    output:
        trajectories="results/{dataset}/{method}/trajectories.tsv",
        trajectory_summary="results/{dataset}/{method}/trajectory_summary.tsv",
        trajectory_curves="results/{dataset}/{method}/trajectory_curves.tsv",
        trajectory_steps="results/{dataset}/{method}/trajectory_steps.tsv",
    log:
        "logs/{dataset}/{method}/trajectories.log",
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=memory(base=1000, per_input_mb=0.5),
        runtime=minutes(base=5, per_input_gb=2),
    params:
        settings=settings("trajectories"),
        seed=config["seed"],
        code=code("lineages"),
    script:
        "../scripts/trajectories.py"


rule branches:
    input:
        velocity="results/{dataset}/{method}/velocity.h5ad",
    output:
        table="results/{dataset}/{method}/branches.tsv",
    log:
        "logs/{dataset}/{method}/branches.log",
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=memory(base=1000, per_input_mb=0.5),
        runtime=minutes(base=5, per_input_gb=2),
    params:
        settings=settings("branches"),
        seed=config["seed"],
        code=code("lineages"),
    script:
        "../scripts/branches.py"
