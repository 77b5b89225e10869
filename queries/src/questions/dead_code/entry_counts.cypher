// How many entry points are there of each kind?
MATCH (:Root)-[e:ENTRY|MAY_ENTER]->(:Symbol)
RETURN e.reason AS reason, count(*) AS symbols
