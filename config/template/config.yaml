# veloflow's config. The target `check` tests it and your files in seconds.
# Paths are relative to the folder that the workflow runs in.

datasets:
  my_data:
    # An h5ad or loom file with spliced and unspliced counts, or a list with one per sample:
    # [day1.loom, day2.loom]. To start from reads, remove this line and fill in samples.tsv.
    counts: my_data.h5ad

    # human or mouse: downloads pathways and transcription factors, and for FASTQ files an index.
    # species: mouse

    # A table of cell ids with labels or coordinates, such as UMAP_1 and UMAP_2 from Seurat.
    # metadata: cells.csv

    # The column of cell types, in the counts or the metadata. Without it, cells are clustered.
    # cell_type: clusters

    # Steps that you know to happen. They score the result and never steer it.
    # transitions:
    #   - [Progenitor, Neuron]

    # For reads. A BAM file needs only the GTF.
    # reference: {fasta: genome.fa.gz, gtf: genes.gtf.gz}

# The sample sheet has a row per FASTQ lane, BAM file or count file.
# samples: samples.tsv

# The first feeds the later stages; add others to compare them. The choices are deepvelo_oriented,
# deepvelo, scvelo_steady_state, scvelo_stochastic and scvelo_dynamical.
methods: [deepvelo_oriented]

# Your own lists, for another species or a machine with no network.
# gene_sets: [pathways.gmt]
# transcription_factors: factors.txt

seed: 0
