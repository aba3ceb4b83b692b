ALTER TABLE events ADD unread INTEGER NOT NULL DEFAULT 0;
CREATE INDEX events_unread ON events (sort_time) WHERE unread;
