"""From a single-lead ECG to its danger level and subtype (Li, Hong and Hu, 2023)."""

from centrolab.methods.ecg.features import ECGFeatures
from centrolab.methods.ecg.risk import RiskLevelClassifier
from centrolab.methods.ecg.subtypes import SubtypeClusterer

__all__ = ["ECGFeatures", "RiskLevelClassifier", "SubtypeClusterer"]
