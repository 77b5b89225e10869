// Which of these files have an edge to or from which of those?
// $paths, $others: lists of paths
MATCH (a:Symbol)-[:ANY_DEPENDENCY]-(b:Symbol)
WHERE a.file IN $paths AND b.file IN $others
RETURN DISTINCT a.file AS file, b.file AS other
