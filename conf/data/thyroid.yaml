builtin: thyroid
