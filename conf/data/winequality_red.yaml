builtin: winequality_red
