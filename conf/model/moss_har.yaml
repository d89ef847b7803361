_target_: centrolab.HARClassifier
learner: mixed
n_members: 16
moss: true
rescue_columns: true
remove_noise: true
undersample: true
smoteboost: true
C: 1.0
minority_bias: 0.05
preprocess: native
most_probable: true
# `learner` is not searched: with classes of a few rows, inner folds pick it by luck.
search_space:
  minority_bias: interval(0, 0.1)
  C: tag(log, interval(0.3, 10))
  remove_noise: choice(true, false)
  undersample: choice(true, false)
