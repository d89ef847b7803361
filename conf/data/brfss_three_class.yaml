builtin: brfss_three_class
