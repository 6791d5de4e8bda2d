"""What each command says of its records, to people and to spreadsheets. `render` prints it."""
