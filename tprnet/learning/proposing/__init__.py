"""Proposing rules: gradient descent on the network, from many starts, and rounding what it finds."""
