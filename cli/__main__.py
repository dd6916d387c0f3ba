"""`python -m microprint.cli`."""

from .main import main

main()
