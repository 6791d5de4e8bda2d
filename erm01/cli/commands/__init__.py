"""One module for each subcommand. Each imports numpy and the solvers only when it runs."""
