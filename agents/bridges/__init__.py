"""Adapters that run other projects' agents here, and this project's agents there."""
