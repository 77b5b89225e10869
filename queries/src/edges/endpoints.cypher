// Which endpoints are there, and what handles each?
MATCH (e:Endpoint)
OPTIONAL MATCH (e)-[:HANDLED_BY]->(s:Symbol)
RETURN e.id AS endpoint, e.method AS method, e.pattern AS pattern, e.name AS route_name,
       e.framework AS framework, e.is_test AS is_test, e.file AS declared_file, e.line AS declared_line,
       s.id AS id, s.qualified_name AS name, s.file AS file, s.line AS line
