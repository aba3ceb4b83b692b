"""The sealed link to the host, whatever carries it. docs/formats.md gives the messages."""
