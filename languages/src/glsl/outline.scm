((preproc_include path: (string_literal) @import) (#set! all))
(function_definition
  declarator: (function_declarator declarator: (identifier) @name parameters: (_) @parameters)) @definition.function
(struct_specifier name: (_) @name body: (_)) @definition.struct
(field_declaration declarator: (field_identifier) @name) @definition.field
(preproc_def name: (_) @name value: (_) @value) @definition.macro
(preproc_function_def name: (_) @name value: (_)? @value) @definition.macro
(declaration declarator: [
  (identifier) @name
  (array_declarator declarator: (identifier) @name)
  (init_declarator declarator: (identifier) @name value: (_) @value)]) @definition.variable

[(compound_statement) (for_statement)] @scope
(function_definition (function_declarator (parameter_list
  (parameter_declaration declarator: (identifier) @local))))
(function_declarator declarator: (identifier) @ignore)
(call_expression function: (identifier) @call arguments: (_) @arguments)
(type_identifier) @reference.type
(identifier) @reference
