"""The input features of the networks. Nothing here imports torch."""
