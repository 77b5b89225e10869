(package_declaration name: (_) @name) @package
(import_declaration) @use

(class_declaration name: (_) @name) @definition.class
(interface_declaration name: (_) @name) @definition.interface
(trait_declaration name: (_) @name) @definition.trait
(record_declaration name: (_) @name) @definition.class
(annotation_type_declaration name: (_) @name) @definition.interface
(enum_declaration name: (_) @name) @definition.enum
(enum_constant name: (_) @name) @definition.variant
; A closure after the parentheses is an argument too, so their number says little.
((constructor_declaration name: (_) @name parameters: (_) @parameters) @definition.constructor
  (#match? @name "^[A-Z]") (#set! any_arity))
((method_declaration name: (_) @name parameters: (_) @parameters) @definition.function
  (#set! any_arity) (#set! script))
(field_declaration type: (_)? @type (variable_declarator name: (_) @name value: (_)? @value)) @definition.field
[(class_declaration "private") (constructor_declaration "private") (method_declaration "private")
  (field_declaration "private")] @private

; A block without a brace in the source is one that the respelling has put around an inner class.
((block) @scope (#match? @scope "^\\{"))
[(closure) (for_in_statement) (for_statement) (catch_clause)] @scope
(formal_parameter type: (_)? @type name: (_) @local)
(closure_parameter name: (_) @local)
(local_variable_declaration type: (_)? @type [name: (_) @local (variable_declarator name: (_) @local)])
(catch_formal_parameter name: (_) @local)
(for_in_statement variable: (_) @local)

(superclass (_) @base)
(super_interfaces (_) @base)
(extends_interfaces (_) @base)
((object_creation_expression type: (_) @reference.type) (#set! new))
(method_invocation function: [
  (identifier) @call
  (field_access object: (_) @receiver field: (identifier) @call)
  (safe_navigation_expression object: (_) @receiver property: (identifier) @call)])
(command_chain receiver: [(identifier) @call (field_access object: (_) @receiver field: (identifier) @call)])
; The grammar takes `tax.rate 1` for two statements.
((expression_statement (field_access object: (_) @receiver field: (identifier) @call)) . (expression_statement))
(field_access object: (_) @receiver field: (identifier) @reference)
(qualified_type) @reference.type
(qualified_type (_) @ignore)
(type_identifier) @reference.type
