_target_: sklearn.svm.SVC
C: 1.0
gamma: scale
preprocess: standard
max_rows: 15000
search_space:
  C: tag(log, interval(0.1, 1000))
  gamma: tag(log, interval(0.001, 1))
  class_weight: choice(null, balanced)
