"""The gate that chooses among rules: its conditions, its cases and its tendencies."""
