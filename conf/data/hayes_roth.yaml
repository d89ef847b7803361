builtin: hayes_roth
