"""Reading users' tables, word lists and profiles, and writing files safely. No torch."""
