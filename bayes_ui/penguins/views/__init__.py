"""The markup that needs only the state and a `ModelSnapshot`, and no table."""
