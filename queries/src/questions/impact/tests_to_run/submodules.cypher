// Where is each file declared as a module, as by `mod cart;`?
MATCH (parent:File)-[e:IMPORTS|MAY_IMPORT]->(child:File)
WHERE e.rule = 'submodule'
RETURN child.path AS file, parent.path AS declared_in, e.line AS line
