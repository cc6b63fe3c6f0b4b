channels:
  - conda-forge
dependencies:
  - python=3.13
  - numpy=2.3
  - pandas=2.3
  - scipy=1.16
  - anndata=0.13.4
  - numba=0.68.0
  - pip
  - pip:
      - kb-python==0.30.2
      - pysam==0.24.1
      - oxbow==0.8.2
      - pyarrow==27.0.0
