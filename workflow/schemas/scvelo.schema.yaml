description: scVelo's three models.
type: object
additionalProperties: false
properties:
  min_r2:
    description: Genes whose steady-state fit explains less than this are not velocity genes.
    type: number
    default: 0.01
  max_iter:
    description: Most iterations per gene of the dynamical model.
    type: integer
    minimum: 1
    default: 10
