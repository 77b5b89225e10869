// Who requests these endpoints, or names them?
// $keys: a list of the endpoints' keys
MATCH (e:Endpoint)<-[r:REQUESTS|MAY_REQUEST]-(s:Symbol)
WHERE e.key IN $keys
RETURN e.id AS endpoint, s.id AS id, s.qualified_name AS name, s.line AS declared_line, s.file AS file,
       r.line AS line, r.col AS col, r.resolver AS resolver, r.rule AS rule,
       r.confidence AS confidence, r.measured AS measured
