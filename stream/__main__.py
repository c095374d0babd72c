import sys

from disfl_stream.cli.main import main

sys.exit(main())
