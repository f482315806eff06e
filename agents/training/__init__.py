"""Everything around the algorithm: config, worker processes, files and rollbacks. See `trainer.py`."""
