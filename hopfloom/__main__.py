from hopfloom.cli import main

raise SystemExit(main())
