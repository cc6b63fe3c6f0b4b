rule demo_data:
    output:
        counts="resources/demo/counts.h5ad",
        gene_sets="resources/demo/gene_sets.gmt",
        transcription_factors="resources/demo/transcription_factors.txt",
    log:
        "logs/demo_data.log",
    conda:
        "../../envs/reads.yaml"
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        code=code("simulation"),
    script:
        "../scripts/demo_data.py"
