# A DataFrame of floats and `category` columns, for estimators that treat the two apart.
native: true
