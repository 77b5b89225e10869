//! The expressions that generated queries are made of.
//!
//! In a form, `@int` stands for an expression of that type, and `@Symbol` for a variable that must
//! be in scope. `@each_int` is `x IN list`, and `@item` that `x`. `@pattern` starts at a bound node.
//! A bag is a list whose order Cypher leaves open, so its forms do not depend on the order.

/// Each type with its forms.
pub type Forms = &'static [(&'static str, &'static [&'static str])];

#[rustfmt::skip]
pub const LEAVES: Forms = &[
    ("bool", &[
        "@Bool", "@Symbol.is_test", "@Symbol.exported", "(@Symbol.kind = @kind)",
        "(@Symbol.file = @path)", "(@Symbol.line > @large)", "(@Symbol.name STARTS WITH @start)",
        "(@File.role = 'test')", "(@File.lines < @large)", "(@Commit.author = 'author-1')",
        "(@Use.line % 2 = 0)", "(@Touch.added > 1)", "(@Node IS NULL)", "(@Edge IS NOT NULL)",
        "(@Symbol = @Symbol)", "(@Node <> @Node)", "(@Place:File)", "(@Any:Symbol)",
        "(@Symbol IN @SymbolBag)", "(@Symbol IN nodes(@Path))", "(@Edge IN relationships(@Path))",
        "(@Int > @small)", "(@Text IS NULL)", "(@Path IS NULL)",
    ]),
    ("int", &[
        "@Int", "@Symbol.line", "@Symbol.complexity", "@Symbol.end_line", "@File.lines", "@Use.line",
        "@Use.col", "@Touch.added", "@Pair.commits", "@Place.line", "@Any.lines", "length(@Path)",
        "size(@Steps)", "size(@SymbolBag)", "size(@IntBag)", "size(@TextBag)", "@Commit.time.month",
        "size(nodes(@Path))", "@Record.number",
    ]),
    ("float", &["@Float", "@Pair.share", "(@Symbol.complexity / 4.0)", "(@File.lines * 0.5)"]),
    ("text", &[
        "@Text", "@Symbol.name", "@Symbol.kind", "@Symbol.file", "@Symbol.qualified_name",
        "@Symbol.id", "@Symbol.doc", "@File.path", "@File.role", "@Commit.author", "@Commit.subject",
        "@Name.name", "@Use.rule", "type(@Edge)", "labels(@Node)[0]", "@Place.path", "@Any.name",
        "coalesce(@Place.id, @Place.path)", "coalesce(@Import.path, @Import.name)", "@Record.word",
        "last(nodes(@Path)).name", "head(relationships(@Path)).rule", "@Symbol['name']", "@Stop.name",
    ]),
    ("time", &["@Time", "@Commit.time"]),
    ("ints", &["@Ints", "[e IN @Steps | e.line]", "[n IN nodes(@Path) | n.line]"]),
    ("texts", &[
        "@Texts", "@Symbol.decorators", "labels(@Node)", "split(@Symbol.file, '_')",
        "[n IN nodes(@Path) | n.name]", "[e IN relationships(@Path) | type(e)]",
    ]),
];

#[rustfmt::skip]
pub const BRANCHES: Forms = &[
    ("bool", &[
        "(@bool AND @bool)", "(@bool OR @bool)", "(@bool XOR @bool)", "(NOT @bool)",
        "(NOT @bool OR @bool AND @bool)", "(@bool = @bool)", "(@bool IS NULL)",
        "(@int < @int)", "(@int >= @int)", "(@int = @int)", "(@int <> @int)", "(@int <= @float)",
        "(@int < @int <= @int)", "(@float > @float)", "(@int IS NOT NULL)", "(@int % 3 = 1)",
        "(@text = @text)", "(@text <> @text)", "(@text < @text)", "(@text >= @text)",
        "(@text STARTS WITH @text)", "(@text ENDS WITH @text)", "(@text CONTAINS @text)",
        "(@text CONTAINS @start)", "(@text =~ @regex)", "(@text IS NULL)", "(@time < @time)",
        "(@int IN @ints)", "(@text IN @texts)", "(NOT @text IN @texts)", "(@int IN @IntBag)",
        "(@text IN @TextBag)", "isEmpty(@texts)", "(@ints IS NULL)", "(@texts = [])",
        "any(@each_int WHERE @item > @int)", "all(@each_int WHERE @item <> @int OR @bool)",
        "none(@each_text WHERE @item CONTAINS @text)", "single(@each_text WHERE @item < @text)",
        "any(@each_symbol WHERE @item.line > @int)", "all(e IN @Steps WHERE e.line > @int)",
        "EXISTS { MATCH @pattern }", "EXISTS { @pattern WHERE @bool }",
        "(NOT EXISTS { MATCH @pattern WHERE @bool })", "exists((@Symbol)<-[:CALLS]-())",
        "coalesce(@bool, @bool)", "CASE WHEN @bool THEN @bool ELSE @bool END", "toBoolean(@text)",
    ]),
    ("int", &[
        "(@int + @int)", "(@int - @int - @int)", "(@int + @int * @small)", "(@int / 3)", "(@int % 4)",
        "(@int / (abs(@int) + 1))", "(-@int)", "abs(@int)", "sign(@int)", "size(@text)",
        "size(@ints)", "size(@texts)", "head(@ints)", "last(@ints)", "@ints[0]", "@ints[-2]",
        "toInteger(@float)", "toInteger(@text)", "toInteger(toString(@int))", "coalesce(@int, @int)",
        "CASE WHEN @bool THEN @int ELSE @int END", "CASE WHEN @bool THEN 1 ELSE 0 END",
        "CASE WHEN @bool THEN @int WHEN @bool THEN @int END",
        "CASE @text WHEN @text THEN @int WHEN @kind THEN @int ELSE @int END",
        "reduce(total = @small, @each_int | total + @item)",
        "size([@each_symbol WHERE @item.exported OR @bool])", "{number: @int, word: @text}.number",
        "COUNT { MATCH @pattern }", "COUNT { @pattern WHERE @bool }", "@time.year", "nullIf(@int, @int)",
    ]),
    ("float", &[
        // Adding zero turns -0.0 into 0.0. Neo4j, unlike IEEE 754, takes it to be less than the integer 0.
        "(@float + @int)", "(@float * @float + 0.0)", "(@int / 2.0)", "(@float - @float)", "toFloat(@int)",
        "abs(@float)", "round(@float)", "round(@float, 1)", "ceil(@float)", "floor(@float)",
        "(@small ^ 2)", "sqrt(abs(@int))", "coalesce(@float, @float)", "toFloat(@text)",
        "CASE WHEN @bool THEN @float ELSE @float END",
    ]),
    ("text", &[
        "(@text + @text)", "(@text + '/' + @text)", "(@start + @int)", "toLower(@text)",
        "toUpper(@text)", "trim(@text)", "ltrim(@text)", "rtrim(@text)", "reverse(@text)",
        "left(@text, @small)", "right(@text, @small)", "substring(@text, @small)",
        "substring(@text, @small, @small)", "replace(@text, @separator, @text)", "toString(@int)",
        "toString(@bool)", "toString(@int / 4.0)", "toString(@time)", "head(@texts)", "last(@texts)",
        "@texts[0]", "@texts[-1]", "split(@text, @separator)[@small]", "coalesce(@text, @text)",
        "CASE WHEN @bool THEN @text ELSE @text END", "CASE @int WHEN @int THEN @text END",
        "CASE WHEN @bool THEN @text WHEN @bool THEN @text ELSE @text END",
        "reduce(joined = '', @each_text | joined + @item)",
    ]),
    ("time", &["(@time - duration({days: @small}))", "CASE WHEN @bool THEN @time END"]),
    ("ints", &[
        "[@int]", "[@int, @int, @int]", "range(@small, @small)", "range(0, abs(coalesce(@int, 3)) % 7, 2)",
        "(@ints + @ints)", "(@ints + [@int])", "tail(@ints)", "reverse(@ints)", "@ints[@small..]",
        "@ints[..@signed]", "@ints[@signed..@signed]", "[@each_int WHERE @item > @int]",
        "[@each_int | @item + @int]", "[@each_text WHERE @bool | size(@item)]",
        "coalesce(@ints, @ints)", "CASE WHEN @bool THEN @ints ELSE @ints END",
    ]),
    ("texts", &[
        "[@text, @text]", "split(@text, @separator)", "(@texts + @texts)", "tail(@texts)",
        "reverse([@text] + @texts)", "@texts[..@small]", "@texts[@signed..]", "[@each_int | toString(@item)]",
        "[@each_text WHERE @item <> @text | @text]", "CASE WHEN @bool THEN @texts END",
    ]),
];

#[rustfmt::skip]
pub const LITERALS: Forms = &[
    ("bool", &["true", "false"]),
    ("int", &["@small", "@large", "@signed"]),
    ("float", &["0.5", "2.0", "-1.25", "1e2", "2.5"]),
    ("text", &[
        "@name", "@kind", "@start", "''", "' a b '", "'12'", "'-3.5'", "'true'", "'it\\'s'", "\"a\\tb\\n\"",
        "'é→\\u00dc'", "'a.b_c'", "'a text of more than twelve bytes'",
    ]),
    ("time", &["datetime('2024-02-01T10:20:30Z')", "datetime('2024-05-17T00:00:01Z')"]),
    ("ints", &["[1, 2, 3]", "[]", "[2, null, 2]", "range(1, 4)"]),
    ("texts", &["[@kind, @kind]", "[]", "[@name, null]", "['b', 'a', '', 'b']"]),
    ("small", &["0", "1", "2", "3", "5"]),
    ("signed", &["-3", "-1", "0", "1", "2", "9"]),
    ("large", &["20", "64", "150", "400"]),
    ("kind", &["'function'", "'method'", "'field'", "'module'", "'variable'"]),
    ("start", &["'T'", "'_'", "'e'", "'te'", "'C'", "'get'"]),
    ("separator", &["'.'", "'_'", "'e'", "'::'", "'/'"]),
    ("regex", &["'.*e.*'", "'(?i)t.*'", "'[a-z_]+'", "'e'", "'.*\\\\.(go|py)'", "'\\\\w{4}'"]),
];

/// Parameters, as JSON.
#[rustfmt::skip]
pub const PARAMETERS: Forms = &[
    ("bool", &["true", "false", "null"]),
    ("int", &["0", "2", "-7", "120", "null"]),
    ("float", &["0.25", "3.0"]),
    ("text", &["\"method\"", "\"\"", "\"7\"", "\"a'b\\\\n\"", "null"]),
    ("ints", &["[1, 2, 30]", "[]", "[4]", "[1, null]"]),
    ("texts", &["[\"function\", \"method\"]", "[]", "[\"x\", null]"]),
];

/// Aggregates by the type of their variable. The last digits of a `Mean` are open, so no form reads one.
#[rustfmt::skip]
pub const AGGREGATES: Forms = &[
    ("Int", &[
        "count(*)", "count(@Node)", "count(DISTINCT @Node)", "count(@Edge)", "count(DISTINCT @Edge)",
        "count(@text)", "count(DISTINCT @text)", "count(DISTINCT @int)", "count(@Path)", "sum(@int)",
        "sum(DISTINCT @int)", "min(@int)", "max(@int)", "sum(CASE WHEN @bool THEN 1 ELSE 0 END)",
        "count(CASE WHEN @bool THEN 1 END)", "size(collect(@text))", "count(*) * 2 + max(@int)",
        "count(DISTINCT @texts)", "count(DISTINCT @bool)", "coalesce(min(@int), -1)",
    ]),
    ("Text", &["min(@text)", "max(@text)", "CASE WHEN count(*) > 2 THEN 'many' ELSE max(@text) END"]),
    ("Bool", &["count(*) > 1", "max(@bool)", "min(@bool)"]),
    ("Float", &["max(@float)", "min(@float)"]),
    ("Time", &["max(@time)"]),
    ("Mean", &["avg(@int)", "avg(DISTINCT @int)", "sum(@float) + 0.0", "100.0 * count(@int) / (count(*) + 1)"]),
    ("IntBag", &["collect(@int)", "collect(DISTINCT @int)"]),
    ("TextBag", &["collect(@text)", "collect(DISTINCT @text)"]),
    ("SymbolBag", &["collect(@Symbol)", "collect(DISTINCT @Symbol)"]),
];

/// A spelling that kg refuses, and the one that its hint gives. `#` is the operand in both.
pub struct Refusal {
    pub ty: &'static str,
    pub operand: &'static str,
    pub refused: &'static str,
    pub repaired: &'static str,
    /// The words of the hint that give the other spelling.
    pub hint: &'static str,
}

pub const REFUSALS: &[Refusal] = &[
    Refusal {
        ty: "int",
        operand: "[@int, @int]",
        refused: "#[1]",
        repaired: "#[1..][0]",
        hint: "`list[n..][0]` from 0",
    },
    Refusal {
        ty: "bool",
        operand: "@Symbol.name",
        refused: "(# =~ '(?!T).*')",
        repaired: "(NOT # =~ 'T.*')",
        hint: "write `NOT x =~",
    },
    Refusal {
        ty: "int",
        operand: "@Symbol",
        refused: "coalesce(size([(#)-[:CALLS]->(callee) | callee]), 0)",
        repaired: "COUNT { (#)-[:CALLS]->() }",
        hint: "COUNT {",
    },
    Refusal {
        ty: "bool",
        operand: "@Symbol",
        refused: "EXISTS { (#)-[:CALLS]->{1,2}({exported: true}) }",
        repaired: "EXISTS { (#)-[:CALLS*1..2]->({exported: true}) }",
        hint: "repeat an edge with `*`",
    },
];
