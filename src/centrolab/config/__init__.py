"""The typed schema and its composition by Hydra."""
