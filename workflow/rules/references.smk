rule build_index:
    input:
        unpack(genome_files),
    output:
        files=index_files("resources/index/{genome}"),
        scratch=temp(directory("resources/index/{genome}/scratch")),
    log:
        "logs/index/{genome}/build_index.log",
    wildcard_constraints:
        genome="[0-9a-f]+",
    conda:
        "../../envs/reads.yaml"
    threads: 16
    resources:
        mem_mb=memory(base=2000, per_input_mb=25),
        runtime=minutes(base=10, per_input_gb=200),
    params:
        code=code("reads.index"),
    script:
        "../scripts/build_index.py"


rule download_index:
    output:
        files=index_files("resources/reference/{species}/index"),
        scratch=temp(directory("resources/reference/{species}/index/scratch")),
    log:
        "logs/reference/{species}/download_index.log",
    wildcard_constraints:
        species="|".join(ENSEMBL_GTFS),
    localrule: True
    conda:
        "../../envs/reads.yaml"
    threads: 1
    resources:
        mem_mb=1000,
        runtime=120,
    params:
        url=index_url,
    script:
        "../scripts/download_index.py"


rule download_gtf:
    output:
        gtf="resources/reference/{species}/genes.gtf.gz",
    log:
        "logs/reference/{species}/download_gtf.log",
    wildcard_constraints:
        species="|".join(ENSEMBL_GTFS),
    localrule: True
    conda:
        "../../envs/reads.yaml"
    threads: 1
    resources:
        mem_mb=1500,
        runtime=30,
    params:
        url=gtf_url,
    script:
        "../scripts/download_gtf.py"
