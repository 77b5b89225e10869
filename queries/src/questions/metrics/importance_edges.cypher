// Along which edges does importance flow?
// $min_confidence: the weakest edge that counts
MATCH (user:Symbol)-[e:ANY_USE|ANY_BASE|ANY_DISPATCH]->(s:Symbol)
WHERE e.confidence >= $min_confidence AND NOT user.is_test
  AND NOT coalesce(e.kind, '') IN ['import', 'reexport']
RETURN DISTINCT user.key AS user, s.key AS used
