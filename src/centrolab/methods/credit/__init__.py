"""Credit risk: a calibrated forest, and decisions by cost."""
