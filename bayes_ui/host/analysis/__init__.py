"""The parts of the penguins page that need a table: its fits, scores and tabs, and their cache."""
