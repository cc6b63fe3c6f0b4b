description: DeepVelo as published, with the defaults of its package.
type: object
additionalProperties: false
properties:
  epochs:
    description: Training steps, each on all cells.
    type: integer
    minimum: 1
    default: 100
  learning_rate:
    description: The first learning rate. It falls by 3% an epoch.
    type: number
    exclusiveMinimum: 0
    default: 0.001
  hidden:
    description: Width of the two hidden layers.
    type: integer
    minimum: 1
    default: 64
  dropout:
    description: The share of units dropped after each layer in training.
    type: number
    minimum: 0
    exclusiveMaximum: 1
    default: 0.2
  components:
    description: Principal components of the smoothed spliced layer, for its own neighbours.
    type: integer
    minimum: 2
    default: 30
  graph_neighbours:
    description: Cells in the network's neighbourhoods, the cell itself included.
    type: integer
    minimum: 2
    default: 20
  candidates:
    description: Nearest cells among which those ahead and behind are sought.
    type: integer
    minimum: 2
    default: 29
  direction_weight:
    description: Weight of the direction loss against the continuity loss.
    type: number
    minimum: 0
    default: 18.0
  spliced_weight:
    description: >-
      Weight of the correlation with spliced counts in the direction loss. Without it, 0.5, 0.75 or
      1 by the spliced share of the counts.
    type: [number, "null"]
    minimum: 0
    default: null
  stop_direction_after:
    description: >-
      After this epoch the direction loss is dropped and the candidates ahead are fixed. The paper
      takes 10 for erythroid cells.
    type: [integer, "null"]
    minimum: 1
    default: null
  clip_gradient:
    description: Limit the norm of the gradient to 1, as the paper does for erythroid cells.
    type: boolean
    default: false
  unspliced:
    description: Also learn transcription rates, and store the layer `velocity_unspliced`.
    type: boolean
    default: false
