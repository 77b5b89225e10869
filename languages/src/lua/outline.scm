((variable_declaration (assignment_statement
  (variable_list . (identifier) @alias)
  (expression_list . [
    (function_call name: (identifier) @_require arguments: (arguments . (string) @import))
    (dot_index_expression
      table: (function_call name: (identifier) @_require arguments: (arguments . (string) @import))
      field: (identifier) @name)])))
  (#eq? @_require "require") (#set! ordered))
((function_call name: (identifier) @_require arguments: (arguments . (string) @import))
  (#eq? @_require "require"))

((function_declaration "local" name: (identifier) @name parameters: (_)) @definition.function
  (#set! private) (#set! ordered))
((function_declaration name: (identifier) @name) @definition.function (#set! global))
(function_declaration name: (dot_index_expression table: (_) @owner field: (_) @name)) @definition.function
((function_declaration name: (method_index_expression table: (_) @owner method: (_) @name))
  @definition.method (#set! self "self"))
((variable_declaration (assignment_statement
  (variable_list . (identifier) @name)
  (expression_list . (function_definition body: (_)? @body)))) @definition.function
  (#set! private) (#set! ordered))
((assignment_statement
  (variable_list . [(identifier) @name (dot_index_expression table: (_) @owner field: (_) @name)] .)
  (expression_list . (function_definition body: (_)? @body))) @definition.function)
(assignment_statement
  (variable_list . (_) @owner .)
  (expression_list . (table_constructor
    (field . name: (identifier) @name value: (function_definition body: (_)? @body)) @definition.function)))
(chunk (return_statement (expression_list (table_constructor
  (field name: (identifier) @name value: (function_definition body: (_)? @body)) @definition.function)))
  (#set! exported))

(chunk (variable_declaration
  (assignment_statement (variable_list (identifier) @name) (expression_list) @values)) @definition.variable
  (#set! private) (#set! ordered) (#set! renames))
(chunk (assignment_statement
  (variable_list . [(identifier) @name (dot_index_expression table: (_) @owner field: (_) @name)] .)
  (expression_list . (table_constructor) @value)) @definition.variable (#set! once))

(chunk (return_statement (expression_list . (identifier) @export)))
(chunk (return_statement (expression_list . (function_call
  name: (identifier) @_wrapper arguments: (arguments . (identifier) @export))))
  (#eq? @_wrapper "setmetatable"))
(chunk (return_statement (expression_list (table_constructor
  (field name: (identifier) @alias value: [(identifier) (dot_index_expression)] @export)))))

[(block) (function_definition) (for_statement)] @scope
(parameters (identifier) @local)
((variable_declaration
  (assignment_statement (variable_list (identifier) @local) (expression_list) @values))
  (#set! ordered))
((block (variable_declaration (variable_list (identifier) @local))) (#set! ordered))
(for_generic_clause (variable_list (identifier) @local))
(for_numeric_clause name: (identifier) @local)

(function_call name: [
  (identifier) @call
  (dot_index_expression table: (_) @receiver field: (_) @call)
  (method_index_expression table: (_) @receiver method: (_) @call)])
(arguments [(identifier) @reference (dot_index_expression table: (_) @receiver field: (_) @reference)])
(field value: (identifier) @reference)
