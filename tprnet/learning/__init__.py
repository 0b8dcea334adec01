"""Learning a grammar: gradient descent on one rule at a time, rounding, and growth by description length."""
