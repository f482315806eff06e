"""A learned player for the penalty shoot-out, and exact measures of its strength."""
