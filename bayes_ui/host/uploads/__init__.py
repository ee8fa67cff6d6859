"""Uploaded tables: their routes, store and parsing. A table is held in memory, never on disk."""
