description: Terminal states and each cell's chance of reaching them.
type: object
additionalProperties: false
properties:
  terminal_states:
    description: Cell types that you know to be the ends. Leave it empty to find the ends from the data.
    type: array
    items: {type: [string, integer]}
    default: []
  method:
    description: >-
      How terminal states are found. `ends` takes the ends of the flow and needs no tuning. `gpcca`
      is CellRank's method as published; above 3,000 cells it needs SLEPc.
    enum: [ends, gpcca]
    default: ends
  macrostates:
    description: >-
      For `gpcca`: the number of macrostates, usually near that of the cell types. Without it, the
      eigengap decides.
    type: [integer, "null"]
    minimum: 2
    maximum: 50
    default: null
  velocity_weight:
    description: >-
      The share of each step that follows velocity; the rest follows similarity. Lower it where the
      verdict is `low`.
    type: number
    minimum: 0
    exclusiveMaximum: 1
    default: 0.8
