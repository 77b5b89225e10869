// How many uses are less sure than a floor?
// $min_confidence: the floor
MATCH (:Symbol)-[e:CALLS|REFERENCES|EXTENDS|IMPLEMENTS|MAY_CALL|MAY_REFERENCE|MAY_EXTEND|MAY_IMPLEMENT]->(:Symbol)
WHERE e.confidence < $min_confidence
RETURN count(*) AS edges
