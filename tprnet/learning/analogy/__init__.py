"""Analogy: what the other cells of a stem say about one that is missing or irregular."""
