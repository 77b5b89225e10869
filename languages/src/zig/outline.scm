((variable_declaration . (identifier) @alias [
  (builtin_function (builtin_identifier) @_builtin (arguments (string) @import))
  (field_expression
    object: (builtin_function (builtin_identifier) @_builtin (arguments (string) @import)) member: (_) @name)])
  (#eq? @_builtin "@import") (#set! exported))
((builtin_function (builtin_identifier) @_builtin (arguments (string) @import)) (#eq? @_builtin "@import"))
((variable_declaration . (identifier) @local (builtin_function (builtin_identifier) @_builtin))
  (#eq? @_builtin "@This") (#set! this))

((variable_declaration . (identifier) @name [(struct_declaration) (union_declaration) (opaque_declaration)] @body)
  @definition.struct (#set! public_by "pub"))
((variable_declaration . (identifier) @name [(enum_declaration) (error_set_declaration)] @body)
  @definition.enum (#set! public_by "pub"))
(enum_declaration (container_field name: (identifier) @name) @definition.variant)
(error_set_declaration (identifier) @name @definition.variant)
(container_field name: (identifier) @name type: (_) @type) @definition.field
((function_declaration ["extern" "export"] name: (_) @name) @definition.function (#set! foreign))
((function_declaration name: (_) @name) @definition.function (#set! public_by "pub"))
((test_declaration [(string) (identifier)] @name (block) @body) @definition.function (#set! unbound) (#set! test))
((variable_declaration "const" . (identifier) @name type: (_)? @type "=" . (_) @value) @definition.constant
  (#set! public_by "pub") (#set! renames))
((variable_declaration "var" . (identifier) @name type: (_)? @type "=" . (_) @value) @definition.variable
  (#set! public_by "pub"))

((return_expression (struct_declaration) @scope) (#set! members))
[(block) (for_statement) (while_statement) (if_statement) (switch_case)] @scope
(parameter name: (_) @local type: (_) @type)
(payload (identifier) @local)

(call_expression function: [(identifier) @call (field_expression object: (_) @receiver member: (_) @call)])
((struct_initializer . [(identifier) (field_expression)] @reference.type) (#set! new))
(field_expression object: (_) @receiver member: (_) @reference)
(parameter type: (identifier) @reference.type)
(container_field type: (identifier) @reference.type)
(function_declaration type: (identifier) @reference.type)
(error_union_type ok: (identifier) @reference.type)
(pointer_type (identifier) @reference.type .)
(nullable_type (identifier) @reference.type)
