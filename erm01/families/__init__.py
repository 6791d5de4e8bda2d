"""The families of classifiers. `table` lists them, and `family` says what each must provide."""
