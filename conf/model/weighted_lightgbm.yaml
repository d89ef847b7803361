_target_: lightgbm.LGBMClassifier
class_weight: balanced
n_estimators: 100
n_jobs: 1
verbose: -1
preprocess: trees
most_probable: true
search_space:
  learning_rate: tag(log, interval(0.03, 0.3))
  num_leaves: tag(log, range(4, 32))
  min_child_samples: tag(log, range(2, 30))
