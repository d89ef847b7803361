_target_: centrolab.RiskLevelClassifier
near_miss_credit: 0.6
preprocess: ecg
search_space:
  kernel_share: interval(0.3, 0.9)
  n_estimators: tag(log, range(60, 300))
  learning_rate: tag(log, interval(0.03, 0.2))
  num_leaves: tag(log, range(4, 24))
  min_child_samples: tag(log, range(5, 40))
  colsample_bytree: interval(0.1, 0.4)
