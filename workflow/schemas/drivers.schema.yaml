description: The genes that rise with each fate.
type: object
additionalProperties: false
properties:
  against:
    description: >-
      What genes are correlated with. `commitment` is the probability gained since the start, times
      pseudotime. `probability` is CellRank's choice, as published; it ranks the progenitors' genes
      high for the commonest fate.
    enum: [commitment, probability]
    default: commitment
