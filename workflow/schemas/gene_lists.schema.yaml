description: Where the gene sets and transcription factors for human and mouse are downloaded from.
type: object
additionalProperties: false
properties:
  url:
    description: MSigDB's release folder. Change it to use a mirror with the same layout.
    type: string
    pattern: ^https?://
    default: https://data.broadinstitute.org/gsea-msigdb/msigdb/release
  release:
    description: The MSigDB release, in quotes and without `.Hs` or `.Mm`. Each has its own folder under resources/.
    type: string
    pattern: ^[0-9]{4}\.[0-9]+$
    default: "2023.2"
