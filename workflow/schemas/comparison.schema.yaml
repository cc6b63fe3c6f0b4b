description: >-
  The comparison of `methods` by their drivers and pathways. It runs where there are markers and
  several methods, or with the target `comparison`.
type: object
additionalProperties: false
properties:
  markers:
    description: For each lineage, its known marker genes, as a list or as a file with one name a line.
    type: object
    additionalProperties:
      type: [array, string]
      format: path
      minItems: 1
      items: {type: string}
    default: {}
  top_genes:
    description: How many of each lineage's best drivers are compared with the lists.
    type: integer
    minimum: 1
    default: 100
