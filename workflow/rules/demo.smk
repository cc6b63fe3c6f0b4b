rule demo_data:
    output:
        fasta="resources/demo/genome.fa.gz",
        gtf="resources/demo/genes.gtf.gz",
        fastq_1="resources/demo/first_R1.fastq.gz",
        fastq_2="resources/demo/first_R2.fastq.gz",
        bam="resources/demo/second.bam",
        bam_index="resources/demo/second.bam.bai",
        metadata="resources/demo/cells.tsv",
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
