# Like `over`, with numbers interpolated between neighbours; categories come from a real row.
_target_: centrolab.methods.imbalance.samplers.SmoteSampler
k_neighbors: 5
