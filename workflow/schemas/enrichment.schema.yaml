description: Pathways among the top drivers of each lineage or branch.
type: object
additionalProperties: false
properties:
  test:
    description: >-
      `calibrated` is the ordered test with exact p-values, so that random genes give a pathway in
      at most `alpha` of runs. `ordered` is ActivePathways' test as published, which reports more by
      chance. `over_representation` and `gsea` (preranked, on all genes, slow) are GSEApy's.
    enum: [calibrated, ordered, over_representation, gsea]
    default: calibrated
  top_genes:
    description: How many of each lineage's best drivers are tested. Raise it for broad programmes.
    type: integer
    minimum: 1
    maximum: 2000
    default: 100
  min_size:
    description: Sets with fewer of the tested genes are left out.
    type: integer
    minimum: 1
    default: 5
  max_size:
    description: Sets with more of the tested genes are left out. Lower it for more specific terms.
    type: integer
    minimum: 1
    default: 2000
  alpha:
    description: The largest adjusted p-value that is reported.
    type: number
    exclusiveMinimum: 0
    exclusiveMaximum: 1
    default: 0.05
  classes:
    description: >-
      Keywords by class, such as `{Neurogenesis: [neuro, axon, glia]}`. A pathway gets the first
      class with a keyword that starts a word of its name, in any letter case, and otherwise `other`.
    type: object
    additionalProperties:
      description: Write a class's keywords as a list.
      type: array
      items: {type: string, pattern: '[^\W_]'}
    default: {}
  map_similarity:
    description: Pathways at least this similar are linked in the enrichment map. Lower it for more links.
    type: number
    exclusiveMinimum: 0
    maximum: 1
    default: 0.5
