description: Which cells and genes are kept, and how neighbours are found.
type: object
additionalProperties: false
properties:
  min_genes:
    description: >-
      Cells with fewer detected genes are dropped. The DeepVelo paper takes 200 for tumours.
    type: integer
    minimum: 0
    default: 0
  max_mito_share:
    description: >-
      Cells with a larger share of counts in genes named `MT-...` are dropped. The paper takes 0.05
      for tumours.
    type: number
    exclusiveMinimum: 0
    maximum: 1
    default: 1.0
  markers:
    description: >-
      Marker genes by cell type. Each cell gets the type whose markers score highest, in place of
      `cell_type`.
    type: [object, "null"]
    additionalProperties: {type: array, minItems: 1, items: {type: string}}
    default: null
  keep_cell_types:
    description: Keep only cells of these types, from `cell_type` or `markers`.
    type: [array, "null"]
    items: {type: [string, integer]}
    default: null
  max_cells:
    description: Keep a random sample of this many cells, for a quick look at large data.
    type: [integer, "null"]
    minimum: 50
    default: null
  min_shared_counts:
    description: >-
      Genes need this many counts in cells that have both spliced and unspliced ones. Lower it for
      few or shallow cells.
    type: integer
    minimum: 0
    default: 20
  genes:
    description: How many of the most variable genes are kept. Time and memory grow with it.
    type: integer
    minimum: 10
    default: 2000
  drop_top_expressed:
    description: >-
      Then drop this share of the genes, the most expressed. The paper takes 0.05 for erythroid
      cells.
    type: number
    minimum: 0
    exclusiveMaximum: 1
    default: 0.0
  components:
    description: Principal components in which neighbours are found.
    type: integer
    minimum: 2
    default: 30
  representation:
    description: >-
      Where neighbours are found: `pca`, `harmony` to correct for samples, or the name of your own
      corrected coordinates, such as `X_scVI`. Correct batches, but not samples that are different
      stages.
    type: string
    minLength: 1
    default: pca
  neighbours:
    description: >-
      Cells in a neighbourhood, the cell itself included. More gives smoother, blunter layers.
    type: integer
    minimum: 5
    maximum: 500
    default: 30
  resolution:
    description: For clustering where no cell types are given. Higher gives more clusters.
    type: number
    exclusiveMinimum: 0
    default: 1.0
