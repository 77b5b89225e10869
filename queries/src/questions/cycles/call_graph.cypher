// Which function calls which? Only one that is both called and calling can be in a cycle.
// $recursion: whether a call of itself counts; $min_confidence: from 0 to 1
MATCH (a:Symbol)-[e:CALLS|MAY_CALL]->(b:Symbol)
WHERE e.confidence >= $min_confidence AND ($recursion OR a.key <> b.key)
  AND EXISTS { MATCH (b)-[:CALLS|MAY_CALL]->() } AND EXISTS { MATCH (a)<-[:CALLS|MAY_CALL]-() }
RETURN DISTINCT a.key AS caller, b.key AS callee
