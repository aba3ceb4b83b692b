"""Every use case, as a typed function that knows no terminal. docs/api.md shows how to call them."""
