"""The five bundled word lists. README.md gives their sources."""
