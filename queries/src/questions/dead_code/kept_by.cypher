// What uses or keeps these symbols and mentions? Going on from each answer leads back to Root.
// $keys: a list of their keys
MATCH (kept:Symbol:Mention)<-[e:ANY_KEEPER|ANY_DEPENDENCY]-(keeper:Root:Symbol:Mention)
WHERE kept.key IN $keys AND (e.kind IS NULL OR NOT e.kind IN ['import', 'reexport'])
RETURN kept.key AS kept, keeper.key AS key, label(keeper) AS node, keeper.id AS id,
       keeper.qualified_name AS name, keeper.file AS file, keeper.line AS declared_line,
       label(e) AS edge, coalesce(e.reason, e.kind) AS reason, e.line AS line,
       e.confidence AS confidence
