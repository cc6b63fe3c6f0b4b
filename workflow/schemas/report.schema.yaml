description: What report.html shows. Changing it redraws the page and trains nothing again.
type: object
additionalProperties: false
properties:
  genes:
    description: Genes that get a phase portrait beside the top drivers, by name or symbol.
    type: array
    items: {type: string}
    uniqueItems: true
    default: []
  branches:
    description: >-
      Also cluster the velocity graph into branches, and show their pseudotime, drivers and
      pathways. For cells with no clear end states, such as a tumour's.
    type: boolean
    default: false
