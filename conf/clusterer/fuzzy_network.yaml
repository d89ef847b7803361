defaults: [fuzzy_cmeans, _self_]

name: fuzzy_network
_target_: centrolab.FuzzyNetwork
# The count is chosen without training a network for each.
count_with:
  _target_: centrolab.FuzzyCMeans
  m: ${clusterer.m}
