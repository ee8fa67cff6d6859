"""SVG plots and charts, their labels and handles, and their export as files."""
