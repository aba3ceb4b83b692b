"""What the door keeps on flash. docs/formats.md gives the layouts."""
