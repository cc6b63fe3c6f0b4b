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
