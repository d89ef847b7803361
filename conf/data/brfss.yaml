builtin: brfss
