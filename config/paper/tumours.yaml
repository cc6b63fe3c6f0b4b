# DeepVelo's figure 7 from the three pilocytic astrocytomas of EGAS00001003170. Access is
# controlled, so you bring the BAM files. Put them where the sheet says, or edit it.
#   ./run snakemake --configfile config/paper/tumours.yaml paper
samples: tumours.tsv
datasets:
  tumour:
    species: human
    per_sample: true
    reference: {gtf: data/hg19.gtf} # The annotation that the BAM files were aligned with.
    preprocess:
      min_genes: 201
      max_mito_share: 0.05
      # Model-chosen common markers. The paper takes 25 per cluster from Vladoiu et al. 2019.
      markers:
        Tumour: [OLIG1, OLIG2, SOX10, GFAP, PTPRZ1, BCAN, S100B, APOD]
        Microglia: [AIF1, C1QA, C1QB, CD14, CSF1R, TYROBP]
        T cells: [CD2, CD3D, CD3E, CD3G, TRAC]
      keep_cell_types: [Tumour]
    enrichment:
      test: ordered
      classes:
        Immune: [immun, antigen, cytokine, interferon, leukocyte, T cell, MHC]
        Neurogenesis: [neuro, axon, synap]
    branches: {enabled: true, resolution: 0.1}

methods: [deepvelo_oriented, deepvelo]
paper:
  figures:
    deepvelo_7: [tumour]
