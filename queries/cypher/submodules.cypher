// Where is each Rust file declared as a module?
MATCH (parent:File)-[e:IMPORTS|MAY_IMPORT]->(child:File)
WHERE e.rule = 'submodule'
RETURN child.path AS file, parent.path AS declared_in, e.line AS line
ORDER BY declared_in, line
