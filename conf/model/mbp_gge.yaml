_target_: centrolab.MBPGGEClassifier
hidden_units: 32
alpha: 0.3
balance: 1.0
edit: true
n_candidates: 30
preprocess: native
most_probable: true
search_space:
  hidden_units: tag(log, range(8, 64))
  alpha: tag(log, interval(0.03, 10))
  balance: interval(0.5, 1)
  n_candidates: tag(log, range(10, 60))
