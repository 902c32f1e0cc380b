#!/usr/bin/env python
"""The `kairo` command, from a checkout."""

from kairo_site.cli import main

if __name__ == "__main__":
    main()
