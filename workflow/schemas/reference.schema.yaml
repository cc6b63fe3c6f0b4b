description: >-
  The genome that reads are counted against. Leave it out for human or mouse, and GRCh38 or GRCm39
  is downloaded.
type: object
additionalProperties: false
properties:
  fasta:
    description: The genome, plain or gzipped. FASTQ files need it and `gtf`, or else `index`.
    type: string
    format: path
  gtf:
    description: The genes, plain or gzipped. For a BAM file, take the one that the aligner used.
    type: string
    format: path
  index:
    description: >-
      A folder with a prebuilt index of kb's nac workflow: index.idx, t2g.txt, cdna.txt and
      nascent.txt.
    type: string
    format: path
  repeat_mask:
    description: >-
      Repeats as GTF, such as the UCSC Table Browser's RepeatMasker track. The BAM counter ignores
      reads that lie wholly within them.
    type: string
    format: path
