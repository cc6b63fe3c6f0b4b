description: Where the references for human and mouse are downloaded from.
type: object
additionalProperties: false
properties:
  index_url:
    description: The folder with kb's `<species>_index_nac.tar.xz`. Change it to use a mirror.
    type: string
    pattern: ^https?://
    default: https://github.com/pachterlab/kallisto-transcriptome-indices/releases/download/v1
  ensembl_url:
    description: The Ensembl site with the GTF for BAM files. Change it to use a mirror.
    type: string
    pattern: ^https?://
    default: https://ftp.ensembl.org/pub
