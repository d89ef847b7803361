# @package _global_
# The paper does not state its split. Its figure stands beside the random one, which is the kinder.
lineup:
  data: [ecg_fragments, ecg_fragments_random]
  models: [ecg_risk, ecg_risk_paper]
cv: {pooled: true}
tune: {trials: 0, metric: accuracy}
tracking: {experiment: ecg_paper}
paper:
  source: "Li, Hong and Hu (2023)"
  published:
    ecg_risk_paper:
      ecg_fragments_random: {accuracy: 0.9359, within_one: 1.0}
    ecg_risk:
      ecg_fragments_random: {accuracy: 0.9359}
  exhibits:
    - _target_: centrolab.reports.papers.ecg.subtypes
      published_counts: {1: 2, 4: 4}
