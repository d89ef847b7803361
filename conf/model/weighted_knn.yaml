defaults:
  - knn
  - _self_
weights: distance
