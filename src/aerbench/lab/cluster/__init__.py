"""Runs episodes on the workers of a Dask scheduler, which share no folder with the driver."""
