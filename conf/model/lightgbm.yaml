_target_: lightgbm.LGBMClassifier
n_estimators: 100
reg_lambda: 0.001
subsample_freq: 1
n_jobs: 1
verbose: -1
preprocess: trees
most_probable: true
search_space:
  n_estimators: tag(log, range(40, 400))
  learning_rate: tag(log, interval(0.02, 0.3))
  num_leaves: tag(log, range(4, 96))
  min_child_samples: tag(log, range(2, 60))
  colsample_bytree: interval(0.4, 1)
  subsample: interval(0.6, 1)
  reg_lambda: tag(log, interval(0.001, 10))
  class_weight: choice(null, balanced)
