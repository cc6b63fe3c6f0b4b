rule train:
    input:
        preprocessed="results/{dataset}/preprocessed.h5ad",
    output:
        velocity="results/{dataset}/{method}/velocity.h5ad",
        verdict="results/{dataset}/{method}/verdict.json",
    log:
        "logs/{dataset}/{method}/train.log",
    wildcard_constraints:
        method="deepvelo|deepvelo_oriented",
    conda:
        training_environment()
    threads: 8
    resources:
        mem_mb=method_memory,
        runtime=minutes(base=10, per_input_gb=10),
        gpu=gpus,
    params:
        settings=lambda w: PROJECT.settings(w.method, w.dataset),
        device=settings("device"),
        seed=config["seed"],
        code=code("estimation", "trust", "h5ad"),
    script:
        "../scripts/train.py"


rule scvelo_model:
    input:
        preprocessed="results/{dataset}/preprocessed.h5ad",
    output:
        velocity="results/{dataset}/{method}/velocity.h5ad",
        verdict="results/{dataset}/{method}/verdict.json",
    log:
        "logs/{dataset}/{method}/scvelo_model.log",
    wildcard_constraints:
        method="scvelo_[a-z_]+",
    conda:
        "../../envs/preprocess.yaml"
    threads: lambda w: 16 if w.method == "scvelo_dynamical" else 1
    resources:
        mem_mb=method_memory,
        runtime=lambda wildcards, input, attempt: minutes(
            base=10, per_input_gb=600 if wildcards.method == "scvelo_dynamical" else 10
        )(wildcards, input, attempt),
    params:
        settings=settings("scvelo"),
        seed=config["seed"],
        code=code("estimation", "trust", "h5ad"),
    script:
        "../scripts/scvelo_model.py"


rule verdict:
    input:
        verdict=f"results/{{dataset}}/{METHODS[0]}/verdict.json",
    output:
        verdict="results/{dataset}/verdict.json",
    log:
        "logs/{dataset}/verdict.log",
    localrule: True
    conda:
        "../../envs/counts.yaml"
    threads: 1
    resources:
        mem_mb=100,
        runtime=5,
    script:
        "../scripts/verdict.py"
