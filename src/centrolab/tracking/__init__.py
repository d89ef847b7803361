"""The MLflow store: runs, packaged models and the registry."""
