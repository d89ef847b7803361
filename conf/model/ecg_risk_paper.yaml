# Table 1 of Li, Hong and Hu (2023), with LightGBM's defaults for what it leaves open.
_target_: centrolab.RiskLevelClassifier
objective: regression
max_depth: 5
learning_rate: 0.1
n_estimators: 1000
kernel_share: 0.0
num_leaves: 31
min_child_samples: 20
colsample_bytree: 1.0
max_bin: 255
extra_trees: false
preprocess: ecg
most_probable: true
