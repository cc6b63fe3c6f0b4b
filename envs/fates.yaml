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
  - scanpy=1.12.4
  - scvelo=0.3.4
  - petsc4py=3.26.0
  - slepc4py=3.26.0
  - mpi4py=4.1.2
  - pip
  - pip:
      - cellrank==2.3.3
