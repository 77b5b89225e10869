// Which files import these files?
// $paths: a list of the files' paths
MATCH (other:File)-[e:IMPORTS|MAY_IMPORT]->(f:File)
WHERE f.path IN $paths
RETURN other.path AS importer, f.path AS imported, e.line AS line,
       e.type_only AS type_only, e.deferred AS deferred,
       e.resolver AS resolver, e.rule AS rule, e.confidence AS confidence, e.measured AS measured
