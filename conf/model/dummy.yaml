_target_: sklearn.dummy.DummyClassifier
strategy: prior
preprocess: raw
