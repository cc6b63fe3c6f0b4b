# DeepVelo's figures 4 and 5 from the BAM files of GSE118068, which you download.
#   ./run snakemake --configfile config/paper/hindbrain_reads.yaml paper
# Put the files where the sheet says, or edit it. data/hindbrain_cells.tsv needs the columns `cell`
# (as in E10:ACGT...) and `Celltype`, with the labels of Vladoiu et al. 2019.
samples: hindbrain_reads.tsv
datasets:
  hindbrain:
    species: mouse
    metadata: data/hindbrain_cells.tsv
    cell_type: Celltype
    reads: {bam_counter: kb} # As in the paper: back to FASTQ, then kallisto.
    preprocess:
      keep_cell_types:
        - Neural stem cells
        - Proliferating VZ progenitors
        - VZ progenitors
        - Differentiating GABA interneurons
        - GABA interneurons
        - Gliogenic progenitors
    transitions:
      - [Neural stem cells, Proliferating VZ progenitors]
      - [Proliferating VZ progenitors, VZ progenitors]
      - [VZ progenitors, Differentiating GABA interneurons]
      - [Differentiating GABA interneurons, GABA interneurons]
      - [VZ progenitors, Gliogenic progenitors]
    fates: {terminal_states: [GABA interneurons, Gliogenic progenitors]}
    drivers: {against: probability}
    enrichment:
      test: ordered
      classes:
        Neurogenesis: [neuro, axon, dendrit, synap, glia, glio, brain, nervous]
        Development: [develop, differentiation, morphogenesis, fate]
    comparison:
      markers:
        GABA interneurons: [Tfap2a, Tfap2b, Lhx5]
        Gliogenic progenitors: [Hes1, Sox9]

methods: [deepvelo_oriented, deepvelo, scvelo_dynamical]
paper:
  figures:
    deepvelo_4: [hindbrain]
    deepvelo_5: [hindbrain]
