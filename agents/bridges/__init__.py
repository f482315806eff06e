"""Agents of other projects, in and out."""
