_target_: sklearn.neighbors.NearestCentroid
preprocess: standard
search_space:
  metric: choice(euclidean, manhattan)
  shrink_threshold: choice(null, 0.1, 0.3, 1.0)
