from centrolab.cli.main import console

raise SystemExit(console())
