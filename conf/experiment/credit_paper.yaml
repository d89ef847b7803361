# @package _global_
lineup:
  data: [credit_g, credit_g_equal_costs]
  models: [credit_forest, xgboost, logistic]
tune: {trials: 5, metric: roc_auc}
tracking: {experiment: credit_paper}
paper:
  source: Wang, Xu, Cheng and Kumar (2024)
  published:
    credit_forest:
      credit_g_equal_costs: {accuracy: 0.82, f1: 0.82, recall: 0.80, precision: 0.84}
