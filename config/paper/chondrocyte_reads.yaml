# DeepVelo's figure 6 from the sci-RNA-seq3 reads of GSE119945, which you download.
#   ./run snakemake --configfile config/paper/chondrocyte_reads.yaml paper
# Give the sheet a row for each PCR well's pair of files, as a sample of its own: barcodes repeat
# between wells. data/chondrocyte_cells.tsv needs the columns `cell` (as in well_1:ACGT...) and
# `Main_cell_type`, with the labels of Cao et al. 2019. Cells that it does not list are dropped, so
# list only those of the mesenchymal trajectory.
samples: chondrocyte_reads.tsv
datasets:
  chondrocyte:
    species: mouse
    metadata: data/chondrocyte_cells.tsv
    cell_type: Main_cell_type
    reads: {nuclei: true}
    transitions: # "Chondroctye" is the atlas's own spelling.
      - [Early mesenchyme, Chondroctye progenitors]
      - [Chondroctye progenitors, Chondrocytes & osteoblasts]
      - [Early mesenchyme, Jaw and tooth progenitors]
      - [Early mesenchyme, Connective tissue progenitors]
    checks: {root: Early mesenchyme}
    preprocess: {max_cells: 30000}

methods: [deepvelo_oriented, deepvelo, scvelo_dynamical]
paper:
  figures:
    deepvelo_6: [chondrocyte]
