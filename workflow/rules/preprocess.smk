rule preprocess:
    input:
        counts=counts_input,
        metadata=dataset("metadata", []),
        checked=CHECKED,
    output:
        preprocessed="results/{dataset}/preprocessed.h5ad",
        expression="results/{dataset}/expression.h5ad",
        ledger="results/{dataset}/ledger.tsv",
    log:
        "logs/{dataset}/preprocess.log",
    conda:
        "../../envs/preprocess.yaml"
    threads: 8
    resources:
        mem_mb=memory(base=2000, per_input_mb=12),
        runtime=minutes(base=10, per_input_gb=10),
    params:
        settings=settings("preprocess"),
        cell_type=dataset("cell_type"),
        embedding=settings("embedding"),
        nuclei=lambda w: PROJECT.settings("reads", w.dataset)["nuclei"],
        seed=config["seed"],
        code=code("preprocessing", "counts", "h5ad"),
    script:
        "../scripts/preprocess.py"
