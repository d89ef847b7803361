"""Exhibits that only one paper has; its experiment file names them under `paper.exhibits`."""
