# Gaps filled and categories one-hot encoded; numbers keep their units.
scaler: null
