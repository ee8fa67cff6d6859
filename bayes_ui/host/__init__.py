"""Server-only code: routes, middleware, and everything that depends on Streamlit."""
