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
  - python-igraph=1.0.0
  - pip
  - pip:
      - gseapy==1.3.1
