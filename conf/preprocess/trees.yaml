# For trees that place missing values themselves.
impute: false
