_target_: xgboost.XGBClassifier
n_estimators: 100
learning_rate: 0.1
max_depth: 6
min_child_weight: 1.0
subsample: 1.0
colsample_bytree: 1.0
reg_lambda: 1.0
n_jobs: 1
extra: xgboost
preprocess: trees
most_probable: true
search_space:
  n_estimators: tag(log, range(40, 400))
  learning_rate: tag(log, interval(0.02, 0.3))
  max_depth: range(2, 8)
  min_child_weight: tag(log, interval(0.3, 20))
  subsample: interval(0.6, 1)
  colsample_bytree: interval(0.4, 1)
  reg_lambda: tag(log, interval(0.01, 30))
