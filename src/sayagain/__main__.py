"""`python -m sayagain`."""

from sayagain.cli import main

main(prog_name="sayagain")
