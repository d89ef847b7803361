scaler:
  _target_: sklearn.preprocessing.RobustScaler
