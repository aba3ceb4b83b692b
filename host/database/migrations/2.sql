CREATE TABLE sheet_columns (
    lookup TEXT NOT NULL, heading TEXT NOT NULL, meaning TEXT NOT NULL, layout TEXT NOT NULL,
    PRIMARY KEY (lookup, layout)
);
CREATE TABLE door_records (
    door TEXT PRIMARY KEY REFERENCES doors (name) ON DELETE CASCADE, key BLOB NOT NULL,
    stamps TEXT NOT NULL DEFAULT '[]', held TEXT NOT NULL DEFAULT 'null', flashed_revision INTEGER NOT NULL,
    inherited_revision INTEGER, inherited_digest BLOB
);
INSERT INTO door_records (door, key, flashed_revision, inherited_revision, inherited_digest)
    SELECT name, key, revision, coalesce(restored_revision, revision), digest FROM doors, settings;
CREATE TABLE site_clock (lived_through INTEGER NOT NULL, disowned_until INTEGER NOT NULL);
INSERT INTO site_clock SELECT coalesce(max(seen_at), 0), 0 FROM doors;
ALTER TABLE events ADD unread INTEGER NOT NULL DEFAULT 0;
CREATE INDEX events_unread ON events (sort_time) WHERE unread;
ALTER TABLE doors ADD file TEXT;
ALTER TABLE doors ADD installed_at REAL NOT NULL DEFAULT 0;
CREATE TABLE backups (mark TEXT PRIMARY KEY);
ALTER TABLE settings ADD site_id TEXT NOT NULL DEFAULT '';
UPDATE settings SET site_id = lower(hex(randomblob(8)));
