"""A trained network with what it was trained on: predicting with it, and saving it."""
