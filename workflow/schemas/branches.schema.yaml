description: Separate branches, each with its own pseudotime, drivers and pathways.
type: object
additionalProperties: false
properties:
  enabled:
    description: Turn it on where cells have no known fates, as in a tumour.
    type: boolean
    default: false
  resolution:
    description: >-
      Without it, a branch is the part of a trajectory that no other shares. With it, branches are
      Louvain clusters of the velocity graph, as in the DeepVelo paper: start at 0.1, and raise it
      for more branches.
    type: [number, "null"]
    exclusiveMinimum: 0
    default: null
