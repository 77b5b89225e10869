// Which methods do these implement or override, at any depth?
// $keys: a list of the methods' keys; the query `symbols_named` gives them
MATCH (method:Symbol)<-[chain:ANY_DISPATCH* SHORTEST 1..30]-(base:Symbol)
WHERE method.key IN $keys
RETURN method.id AS id, method.qualified_name AS name, method.file AS file, method.line AS line,
       base.key AS base, list_any_value(list_sort(properties(rels(chain), 'confidence'))) AS weakest,
       NOT list_contains(properties(rels(chain), 'measured'), false) AS all_measured
