// Which file imports which? A long walk reads ahead by this.
MATCH (a:File)-[:IMPORTS|MAY_IMPORT]->(b:File)
RETURN DISTINCT a.path AS source, b.path AS target
