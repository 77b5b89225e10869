// What do the symbols of these files use in those files, with or without an import?
// $paths, $others: lists of paths
MATCH (a:Symbol)-[e:ANY_USE|ANY_BASE]->(b:Symbol)
WHERE a.file IN $paths AND b.file IN $others
  // A type may implement an interface that its own file knows nothing of.
  AND NOT (label(e) IN ['IMPLEMENTS', 'MAY_IMPLEMENT'] AND e.rule IN ['method_set', 'extension'])
RETURN a.file AS file, e.line AS line, b.file AS used_file, b.qualified_name AS used,
       e.confidence AS confidence
