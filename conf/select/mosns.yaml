# MOSS without the SMOTE step.
_target_: centrolab.MOSSSelector
smote: false
l1_ratio: 0.5
