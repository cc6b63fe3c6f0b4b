description: >-
  A table with a row per FASTQ lane, BAM file or count file. Commas, semicolons or tabs may separate
  its columns, and other columns are ignored.
type: object
required: [dataset, sample]
properties:
  dataset:
    description: The data set that the row belongs to.
  sample:
    description: The library. FASTQ lanes of one library share a name.
  fastq_1:
    description: Read 1 of a lane.
    format: path
  fastq_2:
    description: Read 2 of the same lane.
    format: path
  fastq_3:
    description: A third read, for technologies that have one (10x v1, inDrops v3).
    format: path
  bam:
    description: A position-sorted BAM file, or a Cell Ranger `outs` folder.
    format: path
  barcodes:
    description: The barcodes to keep as cells. Without it, cells are called.
    format: path
  counts:
    description: "Ready counts: h5ad, loom, or a STARsolo, alevin-fry or kb folder."
    format: path
  chemistry:
    description: A kb technology or custom string. Without it, it is found from the reads.
  strand:
    description: The reads' strand relative to the gene. Without it, it is found from the reads.
    enum: [forward, reverse, unstranded, auto]
