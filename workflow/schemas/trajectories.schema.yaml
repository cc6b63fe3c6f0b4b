description: Which cells travel together, and in what order.
type: object
additionalProperties: false
properties:
  method:
    description: >-
      `automatic` finds roots, ends and loops from the velocity graph and needs no tuning.
      `published` is VeTra on the 2-D embedding; the other settings here apply to it alone.
    enum: [automatic, published]
    default: automatic
  count:
    description: The number of trajectories. Without it, the number that `automatic` finds.
    type: [integer, "null"]
    minimum: 1
    default: null
  neighbours:
    description: >-
      How many cells near an arrow's tip may be linked to. Without it, 12 for 400 cells, rising to
      50 for 7,000. Raise it where trajectories fall apart.
    type: [integer, "null"]
    minimum: 1
    default: null
  min_size:
    description: Linked pieces of this many cells or fewer are dropped. Raise it to lose scraps.
    type: integer
    minimum: 1
    default: 5
  cosine:
    description: >-
      How closely two linked cells' arrows, and the link itself, must agree. The authors' script has
      0.7 and their paper 0.5. Lower it for noisy arrows.
    type: number
    minimum: -1
    exclusiveMaximum: 1
    default: 0.7
  expand:
    description: >-
      A trajectory takes in alike cells among `neighbours` times this many around each member.
      Raise it where many cells stay unassigned.
    type: integer
    minimum: 1
    default: 2
