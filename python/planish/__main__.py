"""Lets `python -m planish` stand for the `planish` command."""

import sys

from planish.cli import main

if __name__ == "__main__":
    sys.exit(main())
