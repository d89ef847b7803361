_target_: centrolab.AdaptiveKMeansClassifier
alpha: 1.0
clusters_per_class: 1
weighting: point
init: k-means++
refine: false
preprocess: standard
most_probable: true
search_space:
  clusters_per_class: tag(log, range(1, 12))
