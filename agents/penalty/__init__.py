"""A learned player for the penalty shoot-out, and its exact measure."""
