name: subtypes
_target_: centrolab.SubtypeClusterer
n_clusters: auto
finds_own_count: true
max_clusters: ${cluster.max_clusters}
