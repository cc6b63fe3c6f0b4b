description: Which transcription factors drive which genes along each trajectory.
type: object
additionalProperties: false
properties:
  method:
    description: >-
      `calibrated` asks whether a factor predicts a target's unspliced RNA, and tests that against
      a null. `published` is TENET, whose ranks can merely follow expression.
    enum: [calibrated, published]
    default: calibrated
  false_discovery_rate:
    description: The share of false links that you accept. Raise it for a wider first look.
    type: number
    exclusiveMinimum: 0
    exclusiveMaximum: 1
    default: 0.05
  links:
    description: >-
      For `published`: how many of the strongest links to keep. With `null`, those whose z-score
      among all links passes the false discovery rate.
    type: [integer, "null"]
    minimum: 1
    default: 1000
  max_cells:
    description: >-
      A longer trajectory is thinned evenly to this many cells. More cells find weaker links; the
      time grows in proportion, and for `published` with the square.
    type: integer
    minimum: 30
    default: 5000
