"""A search that outgrows one run or one machine: its checkpoint, and its parts on a Dask cluster."""
