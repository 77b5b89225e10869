// Which symbol extends, implements or overrides which? A long walk reads ahead by this.
MATCH (a:Symbol)-[:ANY_INHERITANCE]->(b:Symbol)
RETURN DISTINCT a.key AS source, b.key AS target
