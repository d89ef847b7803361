_target_: centrolab.methods.fuzzy.SwarmNetworkClassifier
preprocess: standard
most_probable: true
search_space:
  first_layer: choice(32, 64, 128, 256)
  second_layer: choice(32, 64, 128)
  learning_rate: tag(log, interval(0.001, 0.02))
  alpha: tag(log, interval(0.0001, 1))
