scheme: folds
repeats: 3
