"""What `rocauc.dask` and `rocauc.spark` are built from. Importing it imports neither engine."""
