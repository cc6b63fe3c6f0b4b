channels:
  - conda-forge
dependencies:
  - python=3.13
  - numpy=2.3
  - pandas=2.3
  - scipy=1.16
  - anndata=0.13.4
  - matplotlib-base=3.11.2
  - jinja2=3.1.6
  - networkx=3.7
  - pip
  - pip:
      - plotly==7.3.0
