((call function: (identifier) @_function arguments: (arguments . (argument value: (string) @import)))
  (#eq? @_function "source") (#set! all) (#set! exported))
((call function: (identifier) @_function
  arguments: (arguments . (argument value: [(identifier) (string)] @import) .))
  (#any-of? @_function "library" "require"))

((binary_operator lhs: [(identifier) (string)] @name operator: ["<-" "="] rhs: (function_definition body: (_) @body))
  @definition.function)
((binary_operator lhs: (identifier) @name operator: ["<-" "="]
  rhs: (call function: [(identifier) @_function (namespace_operator rhs: (_) @_function)] arguments: (_) @body))
  @definition.class
  (#any-of? @_function "R6Class" "setRefClass"))
((argument name: (identifier) @_part value: (call arguments: (arguments
  (argument name: (identifier) @name value: (function_definition body: (_) @body)) @definition.method)))
  (#any-of? @_part "public" "private" "active" "methods") (#set! self "self private .self"))
((program (call function: (identifier) @_function arguments: (arguments . (argument value: (string) @name) @body))
  @definition.function) (#eq? @_function "setGeneric") (#set! bare))
((program (call function: (identifier) @_function arguments: (arguments . (argument value: (string) @name)))
  @definition.class) (#eq? @_function "setClass") (#set! bare))
((program (binary_operator lhs: (identifier) @name operator: ["<-" "="] rhs: (_) @value) @definition.variable)
  (#set! once))

(function_definition) @scope
(parameter name: (identifier) @local)
((braced_expression (binary_operator lhs: (identifier) @local operator: ["<-" "="] rhs: (_) @value)) (#set! ordered))
(for_statement variable: (identifier) @local)

(call function: [
  (identifier) @call
  (namespace_operator lhs: (_) @file rhs: (_) @call)
  (extract_operator lhs: (_) @receiver rhs: (identifier) @call)])
(argument value: (identifier) @reference)
