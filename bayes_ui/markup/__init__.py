"""HTML rendering that escapes text, with common elements, controls and number formatting."""
