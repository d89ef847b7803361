# Rows of ECG samples become wave and rhythm features. A gap means that there is no such wave.
extract:
  _target_: centrolab.ECGFeatures
  sampling_rate: ${data.sampling_rate}
impute: false
