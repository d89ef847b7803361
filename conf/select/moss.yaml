# Keeps the columns with the least class overlap, along an elastic-net path after SMOTE.
_target_: centrolab.MOSSSelector
smote: true
l1_ratio: 0.5
