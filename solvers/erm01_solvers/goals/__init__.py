"""The solvers' second job: most gain within a limit on the load, or least load above a floor on the gain."""
