scaler:
  _target_: sklearn.preprocessing.StandardScaler
