"""Finding the reduplicated words of a dictionary or a text, and their patterns."""
