// How many symbols does each file in a folder declare?
// $prefix: such as "src/", or "" for every file
MATCH (s:Symbol)
WHERE s.file STARTS WITH $prefix AND s.kind <> 'module'
RETURN s.file AS path, count(*) AS symbols
