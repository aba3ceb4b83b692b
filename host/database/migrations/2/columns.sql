CREATE TABLE sheet_columns (
    lookup TEXT NOT NULL, heading TEXT NOT NULL, meaning TEXT NOT NULL, layout TEXT NOT NULL,
    PRIMARY KEY (lookup, layout)
);
