trials: 100
prune: true
