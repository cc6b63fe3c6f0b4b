description: >-
  The target `paper`, which draws the figures of the DeepVelo and VeTra papers. config/paper.yaml
  sets all of this for the papers' own data.
type: object
additionalProperties: false
properties:
  figures:
    description: For each figure to draw, the data sets that it shows. Any data set will do.
    type: object
    propertyNames:
      enum: [deepvelo_2, deepvelo_3, deepvelo_3_simulation, deepvelo_4, deepvelo_5, deepvelo_6,
        deepvelo_7, deepvelo_s1, deepvelo_s2, deepvelo_s3, deepvelo_s8, deepvelo_s19_s27,
        vetra_1, vetra_2, vetra_3]
    additionalProperties:
      description: Write a figure's data sets as a list.
      type: array
      items: {type: string}
      uniqueItems: true
    default: {}
  compared:
    description: >-
      The methods, beside the first, that get panels of drivers, pathways, branches and
      trajectories. All of `methods` get streams and scores.
    type: array
    items:
      enum: [deepvelo_oriented, deepvelo, scvelo_steady_state, scvelo_stochastic, scvelo_dynamical]
    default: [deepvelo_oriented, deepvelo, scvelo_dynamical]
  downloads:
    description: The address of each file of resources/paper/downloads/. Change one that has moved.
    type: object
    propertyNames: {pattern: '^\w[\w.-]*$'}
    additionalProperties: {type: string}
    default: {}
  archive_member:
    description: >-
      For a data set whose counts are resources/paper/unpacked/<name>.h5ad: the file's name in
      deepvelo_data.tar.gz. Without it, the first h5ad file that has the `cell_type` column.
    type: [string, "null"]
    default: null
  vetra_trajectories:
    description: >-
      The number of trajectories that VeTra as published is told to find. Without it, the number
      that the automatic method finds.
    type: [integer, "null"]
    minimum: 1
    default: null
  vetra_neighbours:
    description: As `trajectories.neighbours`, for the panels of VeTra as published.
    type: [integer, "null"]
    minimum: 1
    default: null
  kinetic_test_genes:
    description: How many velocity genes are drawn for the differential kinetic test, which is slow.
    type: integer
    minimum: 1
    default: 200
  sweeps:
    description: For each setting to vary, its values. The others stay as the data set has them.
    type: object
    propertyNames:
      enum: [learning_rate, hidden, graph_neighbours, candidates, direction_weight, genes,
        neighbours, components]
    additionalProperties:
      description: Write a setting's values as a list.
      type: array
      minItems: 1
      uniqueItems: true
      items: {type: number, minimum: 0}
    default: {}
