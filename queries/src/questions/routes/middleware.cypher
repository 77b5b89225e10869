// Which middleware and guards run before these endpoints?
// $keys: a list of the endpoints' keys
MATCH (e:Endpoint)-[g:GUARDED_BY]->(s:Symbol)
WHERE e.key IN $keys
RETURN e.id AS endpoint, s.id AS id, s.qualified_name AS name, s.file AS file, s.line AS line
ORDER BY g.place
