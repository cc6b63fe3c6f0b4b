description: The default method. Its results depend little on these settings.
type: object
additionalProperties: false
properties:
  epochs:
    description: Training steps.
    type: integer
    minimum: 1
    default: 100
  learning_rate:
    description: The highest learning rate of the schedule.
    type: number
    exclusiveMinimum: 0
    default: 0.01
  hidden:
    description: Width of the two hidden layers.
    type: integer
    minimum: 1
    default: 128
  unspliced:
    description: Also store the layer `velocity_unspliced`.
    type: boolean
    default: false
