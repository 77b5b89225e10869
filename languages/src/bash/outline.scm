((function_definition name: (word) @name) @definition.function (#set! global))
(program (variable_assignment name: (variable_name) @name) @definition.variable
  (#set! once) (#set! bare))
(program (declaration_command (variable_assignment name: (variable_name) @name) @definition.variable)
  (#set! once) (#set! bare))

((declaration_command ["local" "declare" "typeset"]
  [(variable_name) @local (variable_assignment name: (variable_name) @local)])
  (#set! ordered))

((command name: (command_name) @_command . argument: (_) @import)
  (#any-of? @_command "source" ".") (#set! all))
((command_name (word) @call) (#not-any-of? @call "source" "."))
(simple_expansion (variable_name) @reference)
(expansion (variable_name) @reference)
