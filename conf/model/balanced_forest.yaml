_target_: imblearn.ensemble.BalancedRandomForestClassifier
n_estimators: 100
max_leaf_nodes: 2048
sampling_strategy: all
replacement: true
bootstrap: false
preprocess: raw
most_probable: true
search_space:
  max_features: choice(sqrt, 0.5)
  min_samples_leaf: range(1, 2)
