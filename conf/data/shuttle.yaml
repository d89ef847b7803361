builtin: shuttle
