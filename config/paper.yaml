# The figures of the DeepVelo and VeTra papers, from their public data. See docs/papers.md.
#   ./run snakemake --configfile config/paper.yaml paper
datasets:
  dentate_gyrus:
    counts: resources/paper/downloads/10X43_1.h5ad
    species: mouse
    cell_type: clusters
    transitions:
      - [nIPC, Neuroblast]
      - [Neuroblast, Granule immature]
      - [Granule immature, Granule mature]
      - [OPC, OL]
    report: {genes: [Tmsb10, Ppp3ca]}

  pancreas:
    counts: resources/paper/downloads/endocrinogenesis_day15.h5ad
    species: mouse
    cell_type: clusters
    transitions:
      - [Ngn3 low EP, Ngn3 high EP]
      - [Ngn3 high EP, Pre-endocrine]
      - [Pre-endocrine, Alpha]
      - [Pre-endocrine, Beta]
      - [Pre-endocrine, Delta]
      - [Pre-endocrine, Epsilon]
    paper: {vetra_trajectories: 3}

  hippocampus:
    counts: resources/paper/downloads/DentateGyrus.loom
    species: mouse
    cell_type: ClusterName
    embedding: tsne
    transitions:
      - [nIPC, Nbl1]
      - [Nbl1, Nbl2]
      - [Nbl2, ImmGranule1]
      - [ImmGranule1, ImmGranule2]
      - [ImmGranule2, Granule]
      - [Nbl2, CA]
      - [CA, CA1-Sub]
      - [CA, CA2-3-4]
      - [GlialProg, ImmAstro]
      - [GlialProg, OPC]
    paper: {vetra_trajectories: 5}

  erythroid:
    counts: resources/paper/downloads/erythroid_lineage.h5ad
    species: mouse
    cell_type: celltype
    transitions:
      - [Blood progenitors 1, Blood progenitors 2]
      - [Blood progenitors 2, Erythroid1]
      - [Erythroid1, Erythroid2]
      - [Erythroid2, Erythroid3]
    preprocess: {genes: 3000, drop_top_expressed: 0.05}
    deepvelo: {clip_gradient: true, stop_direction_after: 10}

  hindbrain:
    counts: resources/paper/unpacked/hindbrain.h5ad
    species: mouse
    cell_type: Celltype
    embedding: tsne
    transitions:
      - [Neural stem cells, Proliferating VZ progenitors]
      - [Proliferating VZ progenitors, VZ progenitors]
      - [VZ progenitors, Differentiating GABA interneurons]
      - [Differentiating GABA interneurons, GABA interneurons]
      - [VZ progenitors, Gliogenic progenitors]
    fates: {terminal_states: [GABA interneurons, Gliogenic progenitors]}
    drivers: {against: probability}
    enrichment:
      test: ordered
      classes:
        Neurogenesis: [neuro, axon, dendrit, synap, glia, glio, brain, nervous]
        Development: [develop, differentiation, morphogenesis, fate]
    comparison:
      # The genes that the paper's text names. Its whole lists are in its Table S2: give each
      # lineage a file of them in place of these.
      markers:
        GABA interneurons: [Tfap2a, Tfap2b, Lhx5]
        Gliogenic progenitors: [Hes1, Sox9]
    paper: {archive_member: Hindbrain_GABA_Glio.h5ad}

  chondrocyte:
    counts: resources/paper/unpacked/chondrocyte.h5ad
    species: mouse
    cell_type: Main_cell_type
    transitions: # "Chondroctye" is the atlas's own spelling.
      - [Early mesenchyme, Chondroctye progenitors]
      - [Chondroctye progenitors, Chondrocytes & osteoblasts]
      - [Early mesenchyme, Jaw and tooth progenitors]
      - [Early mesenchyme, Connective tissue progenitors]
    checks: {root: Early mesenchyme}
    preprocess: {max_cells: 30000}

  time_dependent:
    counts: resources/paper/time_dependent.h5ad
    # Lists of its own, so that any that you name for the mouse data do not apply here.
    gene_sets: [resources/paper/time_dependent.gmt]
    transcription_factors: resources/paper/time_dependent_factors.txt
    cell_type: stage
    embedding: plane
    transitions: [[Time 1, Time 2], [Time 2, Time 3], [Time 3, Time 4], [Time 4, Time 5]]
    preprocess: {min_shared_counts: 0, drop_top_expressed: 0.02} # Drops the gene Rest.
    deepvelo: {direction_weight: 1, spliced_weight: 0.5}
    report: {genes: [Gene0, Gene2]} # Gene0's decay rises with time, and Gene2's is constant.

methods: [deepvelo_oriented, deepvelo, scvelo_dynamical, scvelo_stochastic, scvelo_steady_state]
seed: 0

paper:
  downloads:
    10X43_1.h5ad: https://github.com/theislab/scvelo_notebooks/raw/master/data/DentateGyrus/10X43_1.h5ad
    endocrinogenesis_day15.h5ad: https://github.com/theislab/scvelo_notebooks/raw/master/data/Pancreas/endocrinogenesis_day15.h5ad
    DentateGyrus.loom: http://pklab.med.harvard.edu/velocyto/DentateGyrus/DentateGyrus.loom
    erythroid_lineage.h5ad: https://ndownloader.figshare.com/files/27686871
    deepvelo_data.tar.gz: https://figshare.com/ndownloader/files/43428348
  # deepvelo_7 needs data under controlled access: see config/paper/tumours.yaml.
  figures:
    deepvelo_2: [dentate_gyrus]
    deepvelo_3: [dentate_gyrus]
    deepvelo_3_simulation: [time_dependent]
    deepvelo_4: [hindbrain]
    deepvelo_5: [hindbrain]
    deepvelo_6: [chondrocyte]
    deepvelo_s1: &public [dentate_gyrus, pancreas, hippocampus, erythroid, hindbrain, chondrocyte]
    deepvelo_s2: *public
    deepvelo_s3: *public
    deepvelo_s8: *public
    deepvelo_s19_s27: [dentate_gyrus]
    vetra_1: [pancreas]
    vetra_2: [pancreas, hippocampus]
    vetra_3: [pancreas, hippocampus]
  sweeps:
    learning_rate: [0.0001, 0.001, 0.01, 0.1]
    hidden: [32, 64, 128, 256, 512]
    graph_neighbours: [5, 10, 20, 30, 50]
    candidates: [5, 10, 20, 30, 50]
    direction_weight: [1, 6, 18, 50, 100]
    genes: [500, 1000, 2000, 2500, 5000]
    neighbours: [5, 10, 20, 30, 50]
    components: [10, 20, 30, 40, 50]
