// Which file imports which? Cycles among files and folders are found among these edges.
MATCH (a:File)-[e:IMPORTS|MAY_IMPORT]->(b:File)
RETURN a.path AS importer, b.path AS imported, e.line AS line,
       e.type_only AS type_only, e.deferred AS deferred,
       e.resolver AS resolver, e.rule AS rule, e.confidence AS confidence, e.measured AS measured
