from mutagate.cli import main

raise SystemExit(main())
