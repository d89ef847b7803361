builtin: digits
