"""Train, tune, compare, cluster and deploy."""
