_target_: centrolab.AdaptiveKMeansClassifier
alpha: 0.1
theta_multiplier: 1.5
adjust_every: 10
clusters_per_class: auto
smoothing: 1.0
preprocess: standard
most_probable: true
search_space:
  alpha: tag(log, interval(0.01, 1))
  theta_multiplier: interval(1, 4)
  adjust_every: range(1, 20)
  clusters_per_class: choice(auto, 64)
  smoothing: tag(log, interval(0.2, 2))
  class_weight: choice(null, balanced)
