// Which requests surely lead to no one endpoint?
MATCH (s:Symbol)-[e:UNRESOLVED]->(called:Name)
WHERE e.reason = 'unknown_route'
RETURN s.id AS id, s.qualified_name AS name, s.line AS declared_line, s.file AS file, e.line AS line,
       e.col AS col, called.name AS called, e.reason AS reason, s.language AS language
