"""Pairs to learn from or to score, and stems to answer. No torch."""
