"""Segments, inventories, corpora and files. Nothing here imports torch."""
