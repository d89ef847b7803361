"""Adaptive weighted k-means (Cui and Thammano, 2025), with and without labels."""

from centrolab.methods.kmeans.classifier import AdaptiveKMeansClassifier
from centrolab.methods.kmeans.clusterer import AdaptiveKMeans

__all__ = ["AdaptiveKMeans", "AdaptiveKMeansClassifier"]
