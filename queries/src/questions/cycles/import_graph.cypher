// Which imports can be part of a cycle?
// $by_folder: whether they are among folders; $excluded: a list of the paths that are left out
// $type_only, $deferred, $submodules: whether such imports count; $min_confidence: from 0 to 1
MATCH (a:File)-[e:IMPORTS|MAY_IMPORT]->(b:File)
WHERE CASE WHEN $by_folder THEN a.folder <> b.folder ELSE a.key <> b.key END
  AND NOT a.path IN $excluded AND NOT b.path IN $excluded
  AND ($type_only OR NOT e.type_only) AND ($deferred OR NOT e.deferred) AND ($submodules OR NOT e.nested)
  // A test may import the folder above it without making a cycle.
  AND NOT ($by_folder AND a.role = 'test') AND e.confidence >= $min_confidence
RETURN a.path AS importer, b.path AS imported, e.line AS line,
       e.resolver AS resolver, e.rule AS rule, e.confidence AS confidence, e.measured AS measured
