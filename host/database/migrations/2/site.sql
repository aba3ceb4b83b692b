ALTER TABLE settings ADD site_id TEXT NOT NULL DEFAULT '';
UPDATE settings SET site_id = lower(hex(randomblob(8)));
