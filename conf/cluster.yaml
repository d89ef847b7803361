# The config of `centrolab cluster`. Every key: docs/clustering.md, or `centrolab cluster --cfg job`.
defaults:
  - data: null
  - clusterer: fuzzy_cmeans
  - preprocess: standard
  - tracking: local
  - _self_
  - experiment: null

seed: 0
