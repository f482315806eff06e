"""What a network is told. Nothing here imports torch."""
