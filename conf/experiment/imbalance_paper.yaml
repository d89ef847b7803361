# @package _global_
lineup:
  data: [hayes_roth, new_thyroid, car, thyroid, winequality_red, yeast, shuttle]
  models: [moss_har, mbp_gge, balanced_forest, oversampled_forest, weighted_lightgbm]
# Some classes have fewer rows than there are folds, so scores come from all folds' predictions.
cv: {pooled: true}
tune: {trials: 5, metric: f1}
tracking: {experiment: imbalance_paper}
paper:
  source: Hartono, Ongko and Risyani (2021)
  published:
    moss_har:
      hayes_roth: {hard_auc: 0.888, f1: 0.833, g_mean: 0.884, precision: 0.862}
      new_thyroid: {hard_auc: 0.870, f1: 0.793, g_mean: 0.864, precision: 0.821}
      car: {hard_auc: 0.928, f1: 0.634, g_mean: 0.927, precision: 0.492}
      thyroid: {hard_auc: 0.871, f1: 0.789, g_mean: 0.765, precision: 0.811}
      winequality_red: {hard_auc: 0.848, f1: 0.609, g_mean: 0.835, precision: 0.538}
      yeast: {hard_auc: 0.832, f1: 0.727, g_mean: 0.816, precision: 0.800}
      shuttle: {hard_auc: 0.815, f1: 0.711, g_mean: 0.797, precision: 0.760}
    mbp_gge:
      hayes_roth: {hard_auc: 0.848, f1: 0.767, g_mean: 0.841, precision: 0.793}
      new_thyroid: {hard_auc: 0.850, f1: 0.759, g_mean: 0.842, precision: 0.786}
      car: {hard_auc: 0.913, f1: 0.626, g_mean: 0.911, precision: 0.491}
      thyroid: {hard_auc: 0.869, f1: 0.763, g_mean: 0.739, precision: 0.784}
      winequality_red: {hard_auc: 0.797, f1: 0.500, g_mean: 0.773, precision: 0.429}
      yeast: {hard_auc: 0.799, f1: 0.600, g_mean: 0.774, precision: 0.600}
      shuttle: {hard_auc: 0.784, f1: 0.610, g_mean: 0.749, precision: 0.620}
  exhibits:
    - _target_: centrolab.reports.papers.imbalance.score_tables
      published: ${paper.published}
    - _target_: centrolab.reports.papers.imbalance.wilcoxon_tests
      model: moss_har
    - _target_: centrolab.reports.papers.imbalance.r_values
      published:
        moss_har:
          hayes_roth: 0.298
          new_thyroid: 0.323
          car: 0.335
          thyroid: 0.355
          winequality_red: 0.412
          yeast: 0.432
          shuttle: 0.453
        mbp_gge:
          hayes_roth: 0.295
          new_thyroid: 0.331
          car: 0.336
          thyroid: 0.359
          winequality_red: 0.411
          yeast: 0.434
          shuttle: 0.461
