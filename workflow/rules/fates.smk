rule fates:
    input:
        velocity="results/{dataset}/{method}/velocity.h5ad",
    output:
        table="results/{dataset}/{method}/fates.tsv",
        states="results/{dataset}/{method}/terminal_states.tsv",
        summary="results/{dataset}/{method}/fates.json",
    log:
        "logs/{dataset}/{method}/fates.log",
    # The longest chain of jobs starts here.
    priority: 10
    conda:
        "../../envs/fates.yaml"
    threads: 1
    resources:
        mem_mb=memory(base=1500, per_input_mb=0.7),
        runtime=minutes(base=5, per_input_gb=5),
    params:
        settings=settings("fates"),
        seed=config["seed"],
        code=code("fate_mapping"),
    script:
        "../scripts/fates.py"
