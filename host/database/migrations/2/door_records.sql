CREATE TABLE door_records (
    door TEXT PRIMARY KEY REFERENCES doors (name) ON DELETE CASCADE, key BLOB NOT NULL,
    stamps TEXT NOT NULL DEFAULT '[]', held TEXT NOT NULL DEFAULT 'null', flashed_revision INTEGER NOT NULL,
    inherited_revision INTEGER, inherited_digest BLOB
);
INSERT INTO door_records (door, key, flashed_revision, inherited_revision, inherited_digest)
    SELECT name, key, revision, coalesce(restored_revision, revision), digest FROM doors, settings;
CREATE TABLE site_clock (lived_through INTEGER NOT NULL, disowned_until INTEGER NOT NULL);
INSERT INTO site_clock SELECT coalesce(max(seen_at), 0), 0 FROM doors;
