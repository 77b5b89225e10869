// Which symbols can the walk of `impact` pass, and what holds each?
// A test's signature names the fixtures that it takes.
MATCH (s:Symbol)
OPTIONAL MATCH (holder:Symbol)-[:CONTAINS]->(s)
RETURN s.key AS key, holder.key AS holder, s.file AS file, s.id AS id, s.name AS name,
       s.qualified_name AS qualified_name, s.kind AS kind, s.line AS line,
       s.start_line AS start_line, s.end_line AS end_line, s.decorators AS decorators,
       s.is_test AS is_test,
       CASE WHEN s.is_test THEN s.signature ELSE '' END AS test_signature
