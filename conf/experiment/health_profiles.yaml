# @package _global_
# Run with `centrolab cluster experiment=health_profiles`.
defaults:
  - override /data: brfss
  - override /clusterer: fuzzy_network
  # The paper names no scaling, and only in their own units do the columns give its profiles.
  - override /preprocess: raw

data:
  features: [Smoker, BMI, GenHlth]

clusterer:
  n_clusters: 3
  m: 2
  first_layer: [32, 64, 128, 256]
  second_layer: [64, 128, 256, 512]
  output: [linear, softmax]

cluster:
  compare_counts: true

tracking:
  experiment: health_profiles

paper:
  source: Assaad and Shakah (2024)
  published:
    best_count: 3
    first_layer: 256
    output: softmax
    membership_mse_before: 1.0985
    membership_mse: 0.004
  note: >-
    The published losses are on training rows, and the first is ln 3, the cross-entropy of
    guessing, so it is probably another loss. Ours are one loss on the same held-out rows.
