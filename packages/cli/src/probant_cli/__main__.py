"""`python -m probant_cli`."""

from probant_cli.main import main

main()
