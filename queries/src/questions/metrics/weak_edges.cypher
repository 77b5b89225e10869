// How many uses are less sure than a floor?
// $min_confidence: the floor
MATCH (:Symbol)-[e:ANY_USE|ANY_BASE]->(:Symbol)
WHERE e.confidence < $min_confidence
RETURN count(*) AS edges
