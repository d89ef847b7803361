# Cuts every class to the size of the smallest, but not below min_rows.
_target_: centrolab.methods.imbalance.samplers.UnderSampler
min_rows: 50
