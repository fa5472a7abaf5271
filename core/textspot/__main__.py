"""`python -m textspot`."""

from textspot.cli import main

main()
