// Where does the project start to run?
MATCH (:Root)-[e:ENTRY]->(s:Symbol)
WHERE e.reason IN ['main', 'manifest', 'configured', 'convention', 'decorator'] AND NOT s.is_test
RETURN s.id AS id, s.qualified_name AS name, s.file AS file, s.line AS line, e.reason AS reason
