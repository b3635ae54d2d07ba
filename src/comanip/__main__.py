"""`python -m comanip` is the `comanip` command."""

from comanip.cli.main import main

main(prog_name="comanip")
