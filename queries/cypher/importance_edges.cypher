// Along which edges does importance flow?
// $min_confidence: the weakest edge that counts
MATCH (user:Symbol)-[e:CALLS|REFERENCES|EXTENDS|IMPLEMENTS|DISPATCHES|MAY_CALL|MAY_REFERENCE|MAY_EXTEND|MAY_IMPLEMENT|MAY_DISPATCH]->(s:Symbol)
WHERE e.confidence >= $min_confidence AND NOT user.is_test
  AND NOT coalesce(e.kind, '') IN ['import', 'reexport']
RETURN DISTINCT user.key AS user, s.key AS used
