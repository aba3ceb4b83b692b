"""The `ridgelatch` command."""
