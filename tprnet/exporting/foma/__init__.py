"""A grammar as a foma script."""
