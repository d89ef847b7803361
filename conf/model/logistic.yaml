_target_: sklearn.linear_model.LogisticRegression
C: 1.0
max_iter: 500
preprocess: standard
most_probable: true
search_space:
  C: tag(log, interval(0.001, 1000))
  class_weight: choice(null, balanced)
