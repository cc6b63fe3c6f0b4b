type: object
additionalProperties: false
properties:
  datasets:
    description: Your data sets, by name. They replace the demo's.
    type: object
    default: {}
    propertyNames: {minLength: 1}
    additionalProperties:
      description: A data set is a group of settings, such as `counts` and `species`.
      type: [object, "null"]
      additionalProperties: false
      properties:
        counts:
          description: >-
            An h5ad or loom file or a STARsolo, alevin-fry or kb folder with spliced and unspliced
            counts, or a list of them, one per sample. Leave it out if the sample sheet lists the
            data set.
          type: [string, array]
          format: path
          minLength: 1
          minItems: 1
          items: {type: string, format: path}
        species:
          description: >-
            Chooses the gene lists to download. Without it or your own lists, regulators and
            enrichment are left out.
          enum: [human, mouse, null]
        metadata:
          description: >-
            A table with a row per cell id and columns of labels or coordinates, such as an export
            from Seurat, or a list of such tables. Cells that it does not list are dropped.
          type: [string, array, "null"]
          format: path
          items: {type: string, format: path}
        cell_type:
          description: >-
            The column of cell types, in the counts or the metadata. Without it, cells are
            clustered.
          type: [string, "null"]
        transitions:
          description: Known steps as pairs `[from, to]` of cell types. Used only for scoring.
          type: array
          items:
            description: Write each step as `[from, to]`.
            type: array
            items: {type: [string, integer]}
            minItems: 2
            maxItems: 2
        gene_sets:
          description: GMT files for this data set alone.
          type: array
          items: {type: string, format: path}
        transcription_factors:
          description: A list of transcription factors for this data set alone.
          type: [string, "null"]
          format: path
        per_sample:
          description: >-
            Fit each sample alone, as a data set named `<dataset>_<sample>`. For samples that share
            no cell states, such as tumours of different patients.
          type: boolean
  samples:
    description: The sample sheet, for data sets that start from reads or from a file per sample.
    type: [string, "null"]
    format: path
    default: null
  methods:
    description: The velocity methods to run and compare. The first feeds the later stages.
    type: array
    items:
      enum: [deepvelo_oriented, deepvelo, scvelo_steady_state, scvelo_stochastic, scvelo_dynamical]
    minItems: 1
    uniqueItems: true
    default: [deepvelo_oriented]
  seed:
    description: The same seed, input and threads give the same result.
    type: integer
    minimum: 0
    maximum: 2147483647
    default: 0
  memory_gb:
    description: >-
      A data set that would need more memory than this is refused at once. Without it, the limit is
      this machine's memory, and on a cluster there is none.
    type: [number, "null"]
    exclusiveMinimum: 0
    default: null
  gene_sets:
    description: A list of GMT files, which replace the downloaded pathways.
    type: array
    items: {type: string, format: path}
    default: []
  transcription_factors:
    description: A file with one gene name a line, which replaces the downloaded list.
    type: [string, "null"]
    format: path
    default: null
