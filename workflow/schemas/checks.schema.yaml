description: What you know of the order of the cells. It checks the velocity and never steers it.
type: object
additionalProperties: false
properties:
  root:
    description: The cell type that the others come from.
    type: [string, integer, "null"]
    default: null
  sampling_time:
    description: The column that says when each cell was sampled, as numbers or as names such as `E10.5`.
    type: [string, "null"]
    default: null
  time_order:
    description: The sampling times, earliest first. Needed where their units differ, as in `[E18, P0]`.
    type: array
    items: {type: [string, number]}
    uniqueItems: true
    default: []
