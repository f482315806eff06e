"""One module for each subcommand; each has `main(args)`."""
