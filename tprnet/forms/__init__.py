"""Spelling and sounds: from text to segments with classes and features, and back. No torch."""
