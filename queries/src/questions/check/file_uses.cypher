// What do the symbols of these files use in those files, with or without an import?
// $paths, $others: lists of paths
MATCH (a:Symbol)-[e:ANY_USE|ANY_BASE]->(b:Symbol)
// A Go type may have an interface's methods without knowing of it.
WHERE a.file IN $paths AND b.file IN $others AND e.rule <> 'method_set'
RETURN a.file AS file, e.line AS line, b.file AS used_file, b.qualified_name AS used,
       e.confidence AS confidence
