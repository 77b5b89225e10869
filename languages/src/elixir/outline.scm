((call target: (identifier) @_keyword (arguments . (alias) @name) (do_block) @body) @definition.namespace
  (#any-of? @_keyword "defmodule" "defprotocol") (#set! shared))
((call target: (identifier) @_keyword
  (arguments . [
    (identifier) @name
    (call target: (identifier) @name (arguments) @parameters)
    (binary_operator
      left: [(identifier) @name (call target: (identifier) @name (arguments) @parameters)]
      operator: "when")]
    (keywords)? @body)
  (do_block)? @body) @definition.function
  (#any-of? @_keyword "def" "defp" "defmacro" "defmacrop" "defguard" "defguardp" "defdelegate")
  (#set! once))
((call target: (identifier) @_keyword) @private (#any-of? @_keyword "defp" "defmacrop" "defguardp"))
((call target: (identifier) @_keyword) @scope (#eq? @_keyword "defimpl"))
(binary_operator operator: "\\\\") @optional

((unary_operator operator: "@" operand: (call target: (identifier) @_name (arguments [(string) (sigil)] @doc)))
  (#eq? @_name "doc"))
((unary_operator operator: "@" operand: (call target: (identifier) @_name (arguments [(string) (sigil)] @doc)))
  (#eq? @_name "moduledoc") (#set! inner))
; Types look like calls.
((unary_operator operator: "@" operand: (call target: (identifier) @_name) @ignore)
  (#any-of? @_name "spec" "type" "typep" "opaque" "callback" "macrocallback"))
(unary_operator operator: "@" operand: (call target: (identifier) @ignore))

((call target: (identifier) @_keyword
  (arguments . [(alias) (dot)] @use (keywords (pair value: (alias) @alias))?))
  (#eq? @_keyword "alias") (#set! modules))
((call target: (identifier) @_keyword (arguments . (alias) @use))
  (#eq? @_keyword "import") (#set! modules) (#set! all))
(dot right: (tuple) @ignore)

((binary_operator operator: "|>" right: [
  (identifier) @call
  (call target: [(identifier) @call (dot left: (_) @module right: (identifier) @call)] (arguments) @arguments)])
  (#set! piped))
((call target: (identifier) @call (arguments) @arguments)
  (#not-any-of? @call "def" "defp" "defmacro" "defmacrop" "defmodule" "defimpl" "alias" "import"
    "require" "use" "if" "unless" "case" "with" "for" "quote" "unquote"))
(call target: (dot left: (_) @module right: (identifier) @call) (arguments) @arguments)
(unary_operator operator: "&" operand: (binary_operator operator: "/"
  left: [(identifier) @reference (call target: (dot left: (_) @module right: (identifier) @reference))]))
(alias) @reference.module
