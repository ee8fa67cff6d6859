"""`plot` and `playground_link`. They run in a notebook, and are never sent to a browser."""
