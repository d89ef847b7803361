_target_: sklearn.ensemble.RandomForestClassifier
n_estimators: 100
max_leaf_nodes: 2048
preprocess: raw
resample: over
most_probable: true
max_rows: 500000
search_space:
  max_features: choice(sqrt, 0.5)
  min_samples_leaf: tag(log, range(1, 10))
