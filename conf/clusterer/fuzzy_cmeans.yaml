name: fuzzy_cmeans
_target_: centrolab.FuzzyCMeans
n_clusters: auto
m: auto
# Partition coefficients can be compared only at one fuzzifier.
same_for_all_counts: [m]
