((command (command_invocation_operator) @_operator command_name: (_) @import)
  (#eq? @_operator ".") (#not-match? @import "^[{(]") (#set! all) (#set! exported))
((command command_name: (_) @_command
  command_elements: (command_elements . (command_argument_sep) . (_) @import))
  (#match? @_command "(?i)^Import-Module$") (#not-match? @import "^[-(]") (#set! all))
((command command_name: (_) @_command
  command_elements: (command_elements (generic_token) @_kind . (command_argument_sep) . (_) @import))
  (#eq? @_command "using") (#eq? @_kind "module") (#set! all))

((function_statement (function_name) @name "{" @body . (comment) @description) @definition.function
  (#match? @description "^<#") (#set! after ":"))
((function_statement (function_name) @name "{" @body) @definition.function (#set! after ":"))
(class_statement . (simple_name) @name "{" @body) @definition.class
((class_statement . (simple_name) @_class (class_method_definition (simple_name) @name "{" @body) @definition.constructor)
  (#eq? @name @_class) (#set! self "$this"))
((class_method_definition (simple_name) @name (class_method_parameter_list) @parameters "{" @body) @definition.method
  (#set! self "$this"))
((class_method_definition (simple_name) @name "{" @body) @parameters @definition.method
  (#set! items "class_method_parameter") (#set! self "$this"))
((class_property_definition (variable) @name) @definition.field (#set! after "$") (#set! bare))
(enum_statement (simple_name) @name "{" @body) @definition.enum
(enum_member (simple_name) @name) @definition.variant
((program (statement_list (pipeline (assignment_expression (left_assignment_expression) @name) @definition.variable)))
  (#match? @name "^\\$((?i)script:|global:)?\\w+$") (#set! after "$:") (#set! once) (#set! bare))

(class_statement (type_spec (type_name) @base))
(command command_name: (command_name) @call)
(invocation_expression . [(variable) @receiver (type_literal (type_spec (type_name) @receiver))]
  (member_name (simple_name) @call) (argument_list (argument_expression_list)? @arguments))
(type_spec (type_name) @reference.type)
