(preproc_include path: (_) @import)
(module_import path: (_) @import)

; Swift and C may declare or implement the same names, so these are `foreign`.
; A category adds to a class, which may be one of the platform, and so the class's name does not lead to it.
([(class_interface . (identifier) @name "(") (class_implementation . (identifier) @name "(")] @definition.class
  (#set! partial) (#set! unbound) (#set! first_line) (#set! foreign))
([(class_interface . (identifier) @name) (class_implementation . (identifier) @name)] @definition.class
  (#set! partial) (#set! shared) (#set! first_line) (#set! foreign))
((protocol_declaration . (identifier) @name) @definition.interface (#set! first_line) (#set! foreign))
; A message leads to the method's body, and not to its line in an `@interface`.
((class_interface (method_declaration (method_type) . (identifier) @name) @definition.method)
  (#set! selector) (#set! declaration) (#set! unbound) (#set! foreign))
((method_declaration (method_type) . (identifier) @name) @definition.method (#set! selector) (#set! foreign))
((method_definition (method_type) . (identifier) @name (compound_statement) @body) @definition.method
  (#set! selector) (#set! self "self") (#set! foreign))
((property_declaration (struct_declaration [(type_identifier) @type (_)] . (struct_declarator [
  (identifier) @name (pointer_declarator declarator: (identifier) @name)]))) @definition.field (#set! foreign))
((function_definition declarator: [
  (function_declarator declarator: (identifier) @name)
  (pointer_declarator declarator: (function_declarator declarator: (identifier) @name))]) @definition.function
  (#set! once) (#set! foreign))
((translation_unit (declaration declarator: (init_declarator
  declarator: [(identifier) @name (pointer_declarator declarator: (identifier) @name)] value: (_) @value))
  @definition.variable) (#set! once) (#set! foreign))
(struct_specifier name: (_) @name body: (_)) @definition.struct
(enum_specifier name: (_) @name body: (_)) @definition.enum
((enumerator name: (_) @name) @definition.variant (#set! global))
(type_definition declarator: [
  (type_identifier) @name
  (function_declarator declarator: (parenthesized_declarator (_ declarator: (type_identifier) @name)))]) @definition.type
((preproc_def name: (_) @name) @definition.macro (#set! bare))
(preproc_function_def name: (_) @name value: (_)? @body) @definition.macro
((storage_class_specifier) @private (#eq? @private "static"))

[(compound_statement) (block_literal) (for_statement)] @scope
(method_parameter (method_type (type_name (type_identifier)? @type)) . (identifier) @local)
(parameter_declaration type: (_) @type declarator: [(identifier) @local (pointer_declarator declarator: (identifier) @local)])
(compound_statement (declaration type: (_) @type declarator: [
  (identifier) @local
  (pointer_declarator declarator: (identifier) @local)
  (init_declarator declarator: [(identifier) @local (pointer_declarator declarator: (identifier) @local)])]))

(class_interface superclass: (_) @base)
(class_interface (parameterized_arguments (type_name (type_identifier) @base)))
(protocol_reference_list (identifier) @base)
((message_expression receiver: (_) @receiver . method: (identifier) @call) (#set! selector))
(message_expression receiver: (identifier) @reference)
(call_expression function: (identifier) @call)
(field_expression argument: (_) @receiver field: (_) @reference)
(argument_list (identifier) @reference)
(type_identifier) @reference.type
