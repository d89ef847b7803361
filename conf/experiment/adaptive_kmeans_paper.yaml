# @package _global_
defaults:
  - override /preprocess: raw
lineup:
  data: [iris, wine, breast_cancer]
  models: [adaptive_kmeans_paper, kmeans, knn, weighted_knn]
cv: {folds: 5, repeats: 10}
tune: {trials: 0, metric: accuracy}
tracking: {experiment: adaptive_kmeans_paper}
paper:
  source: Cui and Thammano (2025)
  published:
    adaptive_kmeans_paper: {iris: {accuracy: 0.9413}, wine: {accuracy: 0.8055}, breast_cancer: {accuracy: 0.93}}
    kmeans: {iris: {accuracy: 0.8666}, wine: {accuracy: 0.6666}, breast_cancer: {accuracy: 0.74}}
    # The paper quotes the rest from Kindelan et al. (2021).
    knn: {iris: {accuracy: 0.980}, wine: {accuracy: 0.708}, breast_cancer: {accuracy: 0.93}}
    weighted_knn: {iris: {accuracy: 0.977}, wine: {accuracy: 0.739}, breast_cancer: {accuracy: 0.93}}
    TDABC-A: {iris: {accuracy: 0.961}, wine: {accuracy: 0.769}, breast_cancer: {accuracy: 0.91}}
    TDABC-M: {iris: {accuracy: 0.920}, wine: {accuracy: 0.767}, breast_cancer: {accuracy: 0.92}}
    TDABC-R: {iris: {accuracy: 0.936}, wine: {accuracy: 0.768}, breast_cancer: {accuracy: 0.92}}
