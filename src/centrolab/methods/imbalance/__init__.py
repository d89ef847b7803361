"""Imbalanced, overlapping classes: MOSS + HAR and its baseline (Hartono et al. 2021)."""

from centrolab.methods.imbalance.har import HARClassifier
from centrolab.methods.imbalance.mbp_gge import MBPGGEClassifier
from centrolab.methods.imbalance.moss import MOSSSelector
from centrolab.methods.imbalance.overlap import augmented_r_value, row_types

__all__ = ["HARClassifier", "MBPGGEClassifier", "MOSSSelector", "augmented_r_value", "row_types"]
