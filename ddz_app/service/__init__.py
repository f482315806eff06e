"""The move service: it answers a position with a move, and keeps no state."""
