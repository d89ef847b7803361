name: adaptive_kmeans
_target_: centrolab.AdaptiveKMeans
n_clusters: auto
