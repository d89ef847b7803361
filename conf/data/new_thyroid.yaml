builtin: new_thyroid
