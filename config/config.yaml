# The demo: branching cells and gene lists that the workflow simulates. config/README.md lists
# every setting. Your own config takes the place of this one; nothing here carries over.
datasets:
  demo:
    counts: resources/demo/counts.h5ad
    cell_type: cell_type

methods: [deepvelo_oriented, scvelo_stochastic]
gene_sets: [resources/demo/gene_sets.gmt]
transcription_factors: resources/demo/transcription_factors.txt
seed: 0
