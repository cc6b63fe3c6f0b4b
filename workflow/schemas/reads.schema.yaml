description: How FASTQ and BAM files are counted.
type: object
additionalProperties: false
properties:
  nuclei:
    description: >-
      True for single nuclei. Molecules that kb or alevin-fry saw only within exons then count as
      unspliced, not as spliced. Counts by velocyto's rules are the same either way.
    type: boolean
    default: false
  bam_counter:
    description: >-
      `veloflow` counts a BAM file's alignments by velocyto's rules. `kb` turns it back into FASTQ
      and maps anew, which needs an index; choose it to treat FASTQ and BAM samples alike.
    type: string
    enum: [veloflow, kb]
    default: veloflow
  barcode_tag:
    description: The BAM tag of the corrected cell barcode. Drop-seq tools write XC.
    type: string
    pattern: ^[A-Za-z][A-Za-z0-9]$
    default: CB
  umi_tag:
    description: The BAM tag of the UMI. Drop-seq tools write XM.
    type: string
    pattern: ^[A-Za-z][A-Za-z0-9]$
    default: UB
  on_list:
    description: >-
      Every barcode that the kit can make, one a line, for a kit whose list kb lacks, such as
      10x 5' v3. The sample sheet must then name the chemistry.
    type: [string, "null"]
    format: path
    default: null
  min_mapping_rate:
    description: >-
      With kb, a sample is refused if a smaller share of its reads maps to a reference of 5,000
      genes or more. Lower it for a library that is known to hold much foreign RNA.
    type: number
    minimum: 0
    maximum: 1
    default: 0.2
