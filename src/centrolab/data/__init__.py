"""Readers, built-in data, tasks, preprocessing and checks."""
