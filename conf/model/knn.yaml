_target_: sklearn.neighbors.KNeighborsClassifier
n_neighbors: 5
preprocess: standard
most_probable: true
max_rows: 100000
search_space:
  n_neighbors: tag(log, range(1, 40))
  p: choice(2, 1)
