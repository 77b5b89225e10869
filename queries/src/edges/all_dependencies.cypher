// Which symbol or mention depends on which, or keeps it alive? A long walk reads ahead by this.
MATCH (a:Symbol:Mention)-[:ANY_KEEPER|ANY_DEPENDENCY]->(b:Symbol:Mention)
RETURN DISTINCT a.key AS source, b.key AS target
