// Which file surely imports which, and does it do so whenever it is loaded?
MATCH (a:File)-[e:IMPORTS]->(b:File)
WHERE a.key <> b.key
RETURN a.path AS importer, b.path AS imported,
       min(CASE WHEN e.type_only OR e.deferred THEN 1 ELSE 0 END) = 1 AS is_lazy
ORDER BY importer, imported
