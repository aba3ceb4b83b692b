"""The site's SQLite file, and its backups."""
