"""From a single-lead ECG to its danger level and subtype (Li, Hong and Hu, 2023)."""
