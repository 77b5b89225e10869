(rule_set (selectors) @name (block) @body) @definition.section
(keyframes_statement (keyframes_name) @name (keyframe_block_list) @body) @definition.section
(import_statement (string_value) @import)
(import_statement (call_expression (arguments (_) @import)))
