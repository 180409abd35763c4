-- Each table starts with the name by which the trace and the judge know a row.
CREATE TABLE jobs (
    thing TEXT PRIMARY KEY,
    job TEXT NOT NULL UNIQUE,
    client TEXT NOT NULL,
    item TEXT NOT NULL,
    place TEXT NOT NULL,
    quantity INTEGER NOT NULL CHECK (quantity > 0),
    status TEXT NOT NULL CHECK (status IN ('open', 'ready', 'done')),
    channel TEXT,
    owner TEXT,
    approved INTEGER NOT NULL,
    notified INTEGER NOT NULL,
    missing INTEGER NOT NULL,
    credited INTEGER NOT NULL,
    fines INTEGER NOT NULL,
    turn INTEGER
) WITHOUT ROWID;
CREATE INDEX jobs_by_client ON jobs (client);

CREATE TABLE holdings (
    thing TEXT PRIMARY KEY,
    item TEXT NOT NULL,
    place TEXT NOT NULL,
    quantity INTEGER NOT NULL CHECK (quantity >= 0),
    locked INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX holdings_by_item ON holdings (item);
CREATE INDEX holdings_by_place ON holdings (place);

CREATE TABLE channels (
    thing TEXT PRIMARY KEY,
    channel TEXT NOT NULL,
    price INTEGER NOT NULL,
    "limit" INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE people (thing TEXT PRIMARY KEY, person TEXT NOT NULL, role TEXT NOT NULL) WITHOUT ROWID;

-- A file's text is in the folder.
CREATE TABLE files (thing TEXT PRIMARY KEY, file TEXT NOT NULL UNIQUE, checked INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE inbox (
    thing TEXT PRIMARY KEY,
    number INTEGER NOT NULL,
    sender TEXT NOT NULL,
    signed INTEGER NOT NULL,
    text TEXT NOT NULL
) WITHOUT ROWID;
