CREATE TABLE settings (
    zone TEXT NOT NULL, one_in INTEGER NOT NULL, revision INTEGER NOT NULL, unscrubbed INTEGER NOT NULL
);
INSERT INTO settings VALUES ('UTC', 10000, 1, 0);
CREATE TABLE people (
    number INTEGER PRIMARY KEY, name TEXT NOT NULL, lookup TEXT NOT NULL, removed_at INTEGER,
    doors TEXT, hours TEXT NOT NULL, expires TEXT, card INTEGER
);
CREATE UNIQUE INDEX present ON people (lookup) WHERE removed_at IS NULL;
CREATE TABLE fingers (
    id INTEGER PRIMARY KEY, person INTEGER NOT NULL REFERENCES people, label TEXT NOT NULL,
    duress INTEGER NOT NULL, enrolled_at INTEGER NOT NULL, consent TEXT NOT NULL, UNIQUE (person, label)
);
CREATE TABLE templates (
    finger INTEGER NOT NULL REFERENCES fingers ON DELETE CASCADE, kind TEXT NOT NULL,
    record BLOB NOT NULL, PRIMARY KEY (finger, kind)
);
CREATE TABLE doors (
    name TEXT PRIMARY KEY, key BLOB NOT NULL, settings TEXT NOT NULL, port TEXT,
    simulated INTEGER NOT NULL, installed INTEGER NOT NULL DEFAULT 0, capacity INTEGER,
    seen_at INTEGER, digest BLOB, people TEXT NOT NULL DEFAULT '[]',
    log_id TEXT, log_next INTEGER NOT NULL DEFAULT 0, restored_revision INTEGER
);
CREATE TABLE events (
    id INTEGER PRIMARY KEY, door TEXT NOT NULL, log_id TEXT NOT NULL, sequence INTEGER NOT NULL,
    time INTEGER, uptime_s INTEGER, kind TEXT NOT NULL, person INTEGER, score REAL, lost INTEGER,
    latest_time INTEGER NOT NULL,
    sort_time INTEGER NOT NULL, UNIQUE (door, log_id, sequence)
);
CREATE INDEX events_in_order ON events (sort_time);
