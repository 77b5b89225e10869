// Which files and packages do these files import?
// $paths: a list of the files' paths
MATCH (f:File)-[e:IMPORTS|MAY_IMPORT]->(other)
WHERE f.path IN $paths
RETURN f.path AS importer, other.path AS imported, other.name AS package, e.line AS line,
       e.type_only AS type_only, e.deferred AS deferred,
       e.resolver AS resolver, e.rule AS rule, e.confidence AS confidence, e.measured AS measured
