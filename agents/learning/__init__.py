"""The self-play trainer."""
