"""Playing from stored weights. Only `own_network` imports torch."""
