"""The penguins page's static content: the four tabs and the sidebar."""
