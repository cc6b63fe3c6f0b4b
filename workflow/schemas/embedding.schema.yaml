description: >-
  Your 2-D coordinates for arrows and figures, such as `tsne`. Without it, your UMAP if the data
  has one, and otherwise a new one.
type: [string, "null"]
default: null
