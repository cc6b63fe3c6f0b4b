# The demo: three lineages of cells, as reads that the workflow simulates. One sample is a pair of
# FASTQ files and the other a BAM file. config/README.md lists every setting.
# Your own config takes the place of this one: nothing here carries over to it.
datasets:
  demo:
    reference:
      fasta: resources/demo/genome.fa.gz
      gtf: resources/demo/genes.gtf.gz
    metadata: resources/demo/cells.tsv
    cell_type: cell_type
    transitions:
      - [stem, progenitor]
      - [progenitor, fate1 early]
      - [fate1 early, fate1 late]
      - [progenitor, fate2 early]
      - [fate2 early, fate2 late]
      - [progenitor, fate3 early]
      - [fate3 early, fate3 late]

samples: config/samples.tsv
methods: [deepvelo_oriented, scvelo_stochastic]
gene_sets: [resources/demo/gene_sets.gmt]
transcription_factors: resources/demo/transcription_factors.txt
seed: 0
