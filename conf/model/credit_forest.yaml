_target_: centrolab.CreditRiskClassifier
n_estimators: 300
oversample: copy
select_features: false
max_features: sqrt
min_samples_leaf: 2
preprocess: native
search_space:
  max_features: tag(log, interval(0.05, 0.3))
  min_samples_leaf: range(2, 6)
  oversample: choice(copy, smote)
  select_features: choice(false, true)
