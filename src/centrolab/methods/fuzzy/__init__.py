"""Fuzzy c-means, and the swarm-tuned network that learns memberships or classes."""

from centrolab.methods.fuzzy.classifier import SwarmNetworkClassifier
from centrolab.methods.fuzzy.cmeans import FuzzyCMeans
from centrolab.methods.fuzzy.network import FuzzyNetwork

__all__ = ["FuzzyCMeans", "FuzzyNetwork", "SwarmNetworkClassifier"]
