// Which symbol uses which, or dispatches to it? A long walk reads ahead by this.
MATCH (a:Symbol)-[:ANY_USE|ANY_DISPATCH]->(b:Symbol)
RETURN DISTINCT a.key AS source, b.key AS target
