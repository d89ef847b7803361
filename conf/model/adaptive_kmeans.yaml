_target_: centrolab.AdaptiveKMeansClassifier
alpha: 0.1
theta_multiplier: 1.5
adjust_every: 10
preprocess: standard
search_space:
  alpha: tag(log, interval(0.01, 1))
  theta_multiplier: interval(1, 4)
  adjust_every: range(1, 20)
  class_weight: choice(null, balanced)
