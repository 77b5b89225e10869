// What would no entry point reach, without some reasons and weak edges?
// $without: a list of the reasons of ENTRY and KEEPS that do not count
// $min_confidence: weaker edges do not count
MATCH (s:Symbol)
WHERE NOT s.kind IN ['module', 'namespace', 'field', 'variant'] AND NOT s.is_declaration AND NOT EXISTS {
  MATCH (:Root)-[:ANY_KEEPER|ANY_DEPENDENCY* SHORTEST 1..10000
    (r, _ | WHERE r.confidence >= $min_confidence
      AND (r.kind IS NULL OR NOT r.kind IN ['import', 'reexport'])
      AND (r.reason IS NULL OR NOT r.reason IN $without))]->(s)
}
RETURN s.id AS id, s.qualified_name AS name, s.kind AS kind, s.file AS file, s.line AS line,
       s.start_line AS start_line, s.end_line AS end_line, s.exported AS exported,
       s.is_test AS is_test, s.decorators AS decorators
