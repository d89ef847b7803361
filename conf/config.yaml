# Every key and its default: docs/config.md, or `centrolab compare --cfg job`.
defaults:
  - data: null
  - model: null
  # These three follow the model unless the command chooses them.
  - preprocess: null
  - select: null
  - resample: null
  - cv: stratified
  - tune: default
  - executor: local
  - tracking: local
  - _self_
  - experiment: null

seed: 0

# `compare` runs every pair; `tune` and `train` take the first of each list.
lineup:
  data: [iris, wine, breast_cancer]
  models:
    - adaptive_kmeans
    - kmeans
    - nearest_centroid
    - knn
    - weighted_knn
    - logistic
    - svm
    - random_forest
    - lightgbm
    - dummy
