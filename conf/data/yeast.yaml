builtin: yeast
