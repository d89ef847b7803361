_target_: sklearn.ensemble.RandomForestClassifier
n_estimators: 100
# Binds only on large tables, where full trees would take gigabytes.
max_leaf_nodes: 2048
preprocess: raw
most_probable: true
max_rows: 2000000
search_space:
  max_features: choice(sqrt, 0.4)
  min_samples_leaf: tag(log, range(1, 30))
  class_weight: choice(null, balanced)
