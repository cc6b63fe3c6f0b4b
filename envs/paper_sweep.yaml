channels:
  - conda-forge
dependencies:
  - python=3.13
  - numpy=2.3
  - pandas=2.3
  - scipy=1.16
  - anndata=0.13.4
  - numba=0.68.0
  - scikit-learn=1.9.1
  - scanpy=1.12.4
  - python-igraph=1.0.0
  - pytorch-cpu=2.14.1
  - pip
  - pip:
      - harmonypy==2.1.0
