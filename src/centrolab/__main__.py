from centrolab.cli.main import main

raise SystemExit(main())
