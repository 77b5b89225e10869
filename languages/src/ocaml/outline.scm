((open_module module: (module_path) @use) (#set! all))
((include_module module: (module_path) @use) (#set! all) (#set! exported))
((local_open_expression . (module_path) @use) (#set! all))
((module_binding (module_name) @alias body: (module_path) @use) (#set! exported) (#set! ordered))

((module_definition (module_binding (module_name) @name body: (_)? @body) @definition.namespace)
  (#set! inline) (#set! ordered "end"))
; In `module M : sig … end = struct … end`, the signature only repeats the names of the structure.
(module_binding module_type: (signature) @ignore body: (_))
(module_type_definition (module_type_name) @name) @definition.interface
(type_binding name: (type_constructor) @name body: (variant_declaration) @body) @definition.enum
(type_binding name: (type_constructor) @name body: (record_declaration) @body) @definition.struct
(type_binding name: (type_constructor) @name) @definition.type
(variant_declaration (constructor_declaration . (constructor_name) @name) @definition.variant)
(record_declaration (field_declaration (field_name) @name) @definition.field)
((exception_definition (constructor_declaration . (constructor_name) @name)) @definition.variant (#set! unbound))
(class_binding (class_name) @name) @definition.class
(method_definition (method_name) @name) @definition.method
(external (value_name) @name) @definition.function
(value_specification (value_name) @name type: (function_type)) @definition.function
(value_specification (value_name) @name) @definition.variable

; What `let … in` binds is a local. Without `rec`, a name is bound only after its own value.
((let_expression . (value_definition "rec" (let_binding pattern: (value_name) @local))) (#set! outer))
((let_expression . (value_definition (let_binding pattern: (value_name) @local body: (_) @value)))
  (#set! outer) (#set! ordered))
((value_definition "rec" (let_binding pattern: (value_name) @name) @definition.function) (#set! ordered "group"))
((let_binding pattern: (value_name) @name . [(parameter) (abstract_type)]) @definition.function (#set! ordered "end"))
((let_binding pattern: (value_name) @name body: [(fun_expression) (function_expression)]) @definition.function
  (#set! ordered "end"))
((let_binding pattern: (value_name) @name body: (_) @value) @definition.variable (#set! ordered))

[(let_binding) (let_expression) (local_open_expression) (fun_expression) (match_case) (for_expression)] @scope
(value_pattern) @local
(module_parameter (module_name) @local)

((application_expression function: (value_path (module_path) @receiver (value_name) @call)) (#set! imports))
(application_expression function: (value_path . (value_name) @call))
((infix_expression operator: (_) @_operator right: (value_path (module_path)? @receiver (value_name) @call))
  (#eq? @_operator "|>") (#set! imports))
((value_path (module_path) @receiver (value_name) @reference) (#set! imports))
(value_path . (value_name) @reference)
((type_constructor_path (extended_module_path) @receiver (type_constructor) @reference.type) (#set! imports))
(type_constructor_path . (type_constructor) @reference.type)
; The names in the pattern of `let (a, b) = …`.
((value_name) @local (#set! outer) (#set! ordered))
