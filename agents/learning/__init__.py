"""The learning algorithm, and nothing else. Start with `learner.py`, which describes the whole loop."""
