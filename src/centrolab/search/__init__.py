"""Optuna spaces, samplers and studies, and the executors that run their trials."""
