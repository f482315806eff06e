"""The learned robot: features, network, file format and agent."""
