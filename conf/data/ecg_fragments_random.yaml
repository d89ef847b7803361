# Fragments of one patient, some overlapping, land on both sides: the scores are optimistic.
defaults: [ecg_fragments, _self_]
group: null
