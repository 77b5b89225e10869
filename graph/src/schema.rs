//! The graph's tables. DDL, loading, hints, completion and descriptions all read them from here.

use kg_model::liveness::{EntryReason, KeepReason};
use kg_model::{
    DEFAULT_MIN_CONFIDENCE, Flag, ReferenceKind, Role, Rule, Rung, SymbolKind, UnresolvedReason,
};

use self::Type::{Bool, Float, Integer, Text, TextList};

/// Nodes first, so that the tables can be created in this order. Each node table, however small, adds
/// megabytes and milliseconds to every opening of a graph.
#[rustfmt::skip]
pub const TABLES: &[Table] = &[
    FILE, SYMBOL, PACKAGE, NAME, COMMIT, ROOT, MENTION, ENDPOINT, CONTAINS, IMPORTS, CALLS, REFERENCES,
    EXTENDS, IMPLEMENTS, OVERRIDES, DISPATCHES, LOADS, UNRESOLVED, ENTRY, KEEPS, TOUCHED,
    CO_CHANGES, HANDLED_BY, GUARDED_BY, REQUESTS, RAN, MEASURED, NEW_USE,
    MAY_IMPORT, MAY_CALL, MAY_REFERENCE, MAY_EXTEND, MAY_IMPLEMENT, MAY_OVERRIDE,
    MAY_DISPATCH, MAY_LOAD, MAY_ENTER, MAY_KEEP, MAY_REQUEST,
];

/// Empty in the snapshot that indexing writes, and filled in a copy when a question needs them.
pub const HISTORY: &[Table] = &[COMMIT, TOUCHED, CO_CHANGES];

/// Names that stand for several kinds of edge in a pattern, as in `-[:ANY_USE]->`. kg's own queries
/// use them, so that a new kind of edge is added here and not in each query.
pub const EDGE_SETS: &[EdgeSet] = &[
    EdgeSet { name: "ANY_USE", kinds: &[CALLS, REFERENCES] },
    EdgeSet { name: "ANY_BASE", kinds: &[EXTENDS, IMPLEMENTS] },
    EdgeSet { name: "ANY_INHERITANCE", kinds: &[EXTENDS, IMPLEMENTS, OVERRIDES] },
    EdgeSet { name: "ANY_DISPATCH", kinds: &[DISPATCHES] },
    EdgeSet {
        name: "ANY_DEPENDENCY",
        kinds: &[CALLS, REFERENCES, EXTENDS, IMPLEMENTS, OVERRIDES, DISPATCHES, LOADS],
    },
    EdgeSet { name: "ANY_KEEPER", kinds: &[ENTRY, KEEPS] },
];

/// The primary key of every node: a hash of its first property.
pub const KEY: Property = property("key", Integer);

#[derive(Clone, Copy, Debug)]
pub struct Table {
    pub name: &'static str,
    /// For a table of guesses, the table with the sure edges of that kind. Otherwise its own name.
    pub sure_name: &'static str,
    pub meaning: &'static str,
    /// The node tables that an edge may join. A node table has none.
    pub ends: &'static [(&'static str, &'static str)],
    own: &'static [Property],
    has_evidence: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct EdgeSet {
    pub name: &'static str,
    /// The set also includes the `MAY_…` table of each kind.
    kinds: &'static [Table],
}

#[derive(Clone, Copy, Debug)]
pub struct Property {
    pub name: &'static str,
    pub ty: Type,
    /// Lists the values of a property that has a fixed set of them.
    values: fn() -> Vec<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Bool,
    Float,
    Integer,
    Text,
    TextList,
    Timestamp,
}

/// Labels are matched without regard to letter case, as the engine does.
pub fn table(name: &str) -> Option<&'static Table> {
    TABLES.iter().find(|table| table.name.eq_ignore_ascii_case(name))
}

pub fn edge_set(name: &str) -> Option<&'static EdgeSet> {
    EDGE_SETS.iter().find(|set| set.name.eq_ignore_ascii_case(name))
}

/// `CALLS` for `MAY_CALL`, and so on. Any other label stays as it is.
pub fn sure_label(label: &str) -> &str {
    table(label).map_or(label, |table| table.sure_name)
}

/// Whether an edge of this confidence goes into a table of guesses.
pub fn is_guess(confidence: f64) -> bool {
    confidence < DEFAULT_MIN_CONFIDENCE
}

/// The tables that are filled without git's history.
pub(crate) fn indexed() -> impl Iterator<Item = &'static Table> {
    TABLES.iter().filter(|table| HISTORY.iter().all(|other| other.name != table.name))
}

/// The schema for a person, with types and meanings.
pub fn describe() -> String {
    let mut lines = Vec::new();
    for (title, nodes) in [("nodes, each with an INT64 primary `key`", true), ("edges", false)] {
        lines.push(title.to_owned());
        for table in TABLES.iter().filter(|it| it.is_node() == nodes && !it.holds_guesses()) {
            lines.push(format!("  {}  {}", table.pattern(), table.meaning));
            lines.extend(table.own.iter().map(Property::line));
            if table.has_evidence {
                lines.push("    + evidence".to_owned());
            }
        }
        lines.push(String::new());
    }
    lines.push(format!("guesses: edges with a confidence under {DEFAULT_MIN_CONFIDENCE}"));
    for table in TABLES.iter().filter(|table| table.holds_guesses()) {
        lines.push(format!("  {}  with the properties of {}", table.pattern(), table.sure_name));
    }
    lines.push("\nsets of edges, each with their guesses".to_owned());
    for EdgeSet { name, kinds } in EDGE_SETS {
        let kinds = Vec::from_iter(kinds.iter().map(|kind| kind.name));
        lines.push(format!("  {name:<17} {}", kinds.join("|")));
    }
    lines.push("\nevidence".to_owned());
    lines.extend(EVIDENCE.iter().map(Property::line));
    lines.join("\n")
}

/// The tables in as few tokens as a language model needs to write queries.
pub fn describe_compactly() -> String {
    let list = |table: &Table| {
        let names = table.own.iter().map(|it| {
            if it.ty == TextList { format!("{}[]", it.name) } else { it.name.to_owned() }
        });
        if table.own.is_empty() {
            String::new()
        } else {
            format!("{{{}}}", Vec::from_iter(names).join(","))
        }
    };
    let (guesses, sure): (Vec<&Table>, Vec<&Table>) =
        TABLES.iter().partition(|table| table.holds_guesses());
    let (nodes, mut edges): (Vec<&Table>, Vec<&Table>) =
        sure.into_iter().partition(|table| table.is_node());
    let mut lines: Vec<_> = nodes.iter().map(|it| format!("(:{}{})", it.name, list(it))).collect();
    let shape = |it: &Table| (!it.has_evidence, it.ends, list(it));
    edges.sort_by_key(|it| shape(it));
    for alike in edges.chunk_by(|a, b| shape(a) == shape(b)) {
        let names = Vec::from_iter(alike.iter().map(|it| it.name)).join("|");
        let mark = if alike[0].has_evidence { "+" } else { "" };
        lines.push(
            alike[0].pattern().replace(alike[0].name, &format!("{names}{}", list(alike[0]))) + mark,
        );
    }
    let evidence = Vec::from_iter(EVIDENCE.iter().map(|property| property.name)).join(",");
    let guesses = Vec::from_iter(guesses.iter().map(|table| table.name)).join("|");
    format!(
        "{}\n+ also has {evidence}. Guesses (confidence<{DEFAULT_MIN_CONFIDENCE}) are in {guesses}.",
        lines.join(" ")
    )
}

impl Table {
    pub fn is_node(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn holds_guesses(&self) -> bool {
        self.name != self.sure_name
    }

    /// In column order, which for a node starts with its key.
    pub fn properties(&self) -> impl Iterator<Item = &'static Property> + use<> {
        let key = self.is_node().then_some(&KEY);
        let evidence = if self.has_evidence { EVIDENCE } else { &[] };
        key.into_iter().chain(self.own).chain(evidence)
    }

    /// The property that tells a node from the others of its table.
    pub fn identity(&self) -> Option<&'static str> {
        self.own.first().filter(|_| self.is_node()).map(|property| property.name)
    }

    pub(crate) fn ddl(&self) -> String {
        let ends = self.ends.iter().map(|(from, to)| format!("FROM `{from}` TO `{to}`"));
        let columns = self.properties().map(|p| format!("`{}` {}", p.name, p.ty.as_str()));
        let key = self.is_node().then(|| format!("PRIMARY KEY (`{}`)", KEY.name));
        let parts: Vec<_> = ends.chain(columns).chain(key).collect();
        let shape = if self.is_node() { "NODE" } else { "REL" };
        format!("CREATE {shape} TABLE `{}` ({})", self.name, parts.join(", "))
    }

    fn pattern(&self) -> String {
        if self.is_node() {
            return format!("(:{})", self.name);
        }
        let (mut from, mut to): (Vec<_>, Vec<_>) = self.ends.iter().copied().unzip();
        for labels in [&mut from, &mut to] {
            let mut seen = std::collections::BTreeSet::new();
            labels.retain(|label| seen.insert(*label));
        }
        format!("({})-[:{}]->({})", from.join("|"), self.name, to.join("|"))
    }
}

impl EdgeSet {
    pub fn tables(&self) -> impl Iterator<Item = &'static Table> {
        TABLES.iter().filter(|table| self.kinds.iter().any(|kind| kind.name == table.sure_name))
    }
}

impl Property {
    fn line(&self) -> String {
        let line =
            format!("    {:<15} {:<9}{}", self.name, self.ty.as_str(), (self.values)().join(", "));
        line.trim_end().to_owned()
    }
}

impl Type {
    /// Its name in Cypher.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Bool => "BOOL",
            Self::Float => "DOUBLE",
            Self::Integer => "INT64",
            Self::Text => "STRING",
            Self::TextList => "STRING[]",
            Self::Timestamp => "TIMESTAMP",
        }
    }
}

/// A text property that takes the spellings of one of the model's enums.
macro_rules! one_of {
    ($name:literal, $values:ty) => {
        Property {
            name: $name,
            ty: Text,
            values: || <$values>::ALL.iter().map(|value| value.as_str()).collect(),
        }
    };
}

const EVIDENCE: &[Property] = &[
    property("line", Integer),
    property("col", Integer),
    one_of!("resolver", Rung),
    Property { name: "rule", ty: Text, values: Rule::spellings },
    property("confidence", Float),
    property("measured", Bool),
];

pub(crate) const FILE: Table = node(
    "File",
    "a source file",
    &[
        property("path", Text),
        property("language", Text),
        one_of!("role", Role),
        property("lines", Integer),
        property("folder", Text),
        property("holds_tests", Bool),
    ],
);
pub(crate) const SYMBOL: Table = node(
    "Symbol",
    "a declaration, or a file's top-level code",
    &[
        property("id", Text),
        property("name", Text),
        property("qualified_name", Text),
        one_of!("kind", SymbolKind),
        property("language", Text),
        property("file", Text),
        property("line", Integer),
        property("start_line", Integer),
        property("end_line", Integer),
        property("signature", Text),
        property("doc", Text),
        property("decorators", TextList),
        property("exported", Bool),
        property("is_test", Bool),
        property("complexity", Integer),
        property("is_declaration", Bool),
        property("pagerank", Float),
        Property { ty: TextList, ..one_of!("flags", Flag) },
    ],
);
pub(crate) const PACKAGE: Table =
    node("Package", "a dependency outside the root", &[property("name", Text)]);
pub(crate) const NAME: Table = node(
    "Name",
    "the callee's name at unresolved sites",
    &[property("name", Text), property("symbols", Integer)],
);
pub const COMMIT: Table = node(
    "Commit",
    "a commit of the checkout",
    &[
        property("sha", Text),
        property("time", Type::Timestamp),
        property("author", Text),
        property("email", Text),
        property("subject", Text),
    ],
);
pub(crate) const ROOT: Table = node("Root", "where reachability starts", &[property("name", Text)]);
pub(crate) const MENTION: Table =
    node("Mention", "a name that is used without a known target", &[property("id", Text)]);
pub(crate) const ENDPOINT: Table = node(
    "Endpoint",
    "a method and a full path that the application serves",
    &[
        property("id", Text),
        property("method", Text),
        property("path", Text),
        property("pattern", Text),
        property("complete", Bool),
        property("name", Text),
        property("framework", Text),
        property("is_test", Bool),
        property("file", Text),
        property("line", Integer),
    ],
);

pub const CONTAINS: Table =
    edge("CONTAINS", "nesting", &[("File", "Symbol"), ("Symbol", "Symbol")], &[]);
pub(crate) const IMPORTS: Table = Table {
    ends: &[("File", "File"), ("File", "Package")],
    ..link(
        "IMPORTS",
        "an import",
        &[property("type_only", Bool), property("deferred", Bool), property("nested", Bool)],
    )
};
/// Whether a change always passes along the edge. `load/propagation.rs` decides that.
const PROPAGATES: Property = property("propagates", Bool);
const CALLS: Table = link("CALLS", "one per call site", &[PROPAGATES]);
const REFERENCES: Table =
    link("REFERENCES", "any other use", &[one_of!("kind", ReferenceKind), PROPAGATES]);
const EXTENDS: Table = link("EXTENDS", "a type to its base", &[PROPAGATES]);
const IMPLEMENTS: Table = link("IMPLEMENTS", "a type to its interface or trait", &[PROPAGATES]);
const OVERRIDES: Table =
    link("OVERRIDES", "a method to the one it overrides or implements", &[PROPAGATES]);
pub(crate) const DISPATCHES: Table = link("DISPATCHES", "OVERRIDES reversed", &[PROPAGATES]);
const LOADS: Table = link("LOADS", "a module to one that its imports run", &[PROPAGATES]);
pub(crate) const UNRESOLVED: Table = edge(
    "UNRESOLVED",
    "a call site with no known target",
    &[("Symbol", "Name")],
    &[property("line", Integer), property("col", Integer), one_of!("reason", UnresolvedReason)],
);
pub(crate) const ENTRY: Table = edge(
    "ENTRY",
    "why a symbol runs without a caller",
    &[("Root", "Symbol")],
    &[one_of!("reason", EntryReason), property("confidence", Float)],
);
pub(crate) const KEEPS: Table = edge(
    "KEEPS",
    "keeps alive without a use",
    &[("Symbol", "Symbol")],
    &[one_of!("reason", KeepReason), property("line", Integer), property("confidence", Float)],
);
pub const TOUCHED: Table = edge(
    "TOUCHED",
    "the lines that a commit changed",
    &[("Commit", "File"), ("Commit", "Symbol")],
    &[property("added", Integer), property("deleted", Integer)],
);
pub const CO_CHANGES: Table = edge(
    "CO_CHANGES",
    "changed in the same commits, stored both ways",
    &[("File", "File")],
    &[property("commits", Integer), property("share", Float)],
);
pub(crate) const HANDLED_BY: Table =
    edge("HANDLED_BY", "to its handler", &[("Endpoint", "Symbol")], &[]);
pub(crate) const GUARDED_BY: Table = edge(
    "GUARDED_BY",
    "to its middleware, of which the outermost has place 1",
    &[("Endpoint", "Symbol")],
    &[property("place", Integer)],
);
pub(crate) const REQUESTS: Table = Table {
    ends: &[("Symbol", "Endpoint")],
    ..link("REQUESTS", "a request, or a use of a route's name", &[])
};
pub(crate) const RAN: Table =
    edge("RAN", "from a test to what coverage saw it run", &[("Symbol", "Symbol")], &[]);
pub(crate) const MEASURED: Table = edge(
    "MEASURED",
    "what imported coverage says of a symbol",
    &[("Root", "Symbol")],
    &[
        property("lines", Integer),
        property("lines_run", Integer),
        property("tests", Integer),
        property("outside_tests", Bool),
        property("traced", Bool),
        property("current", Bool),
    ],
);
pub(crate) const NEW_USE: Table = edge(
    "NEW_USE",
    "a use on a line that is newer than the coverage",
    &[("Symbol", "Symbol")],
    &[],
);

const MAY_REQUEST: Table = guesses("MAY_REQUEST", REQUESTS);
const MAY_IMPORT: Table = guesses("MAY_IMPORT", IMPORTS);
const MAY_CALL: Table = guesses("MAY_CALL", CALLS);
const MAY_REFERENCE: Table = guesses("MAY_REFERENCE", REFERENCES);
const MAY_EXTEND: Table = guesses("MAY_EXTEND", EXTENDS);
const MAY_IMPLEMENT: Table = guesses("MAY_IMPLEMENT", IMPLEMENTS);
const MAY_OVERRIDE: Table = guesses("MAY_OVERRIDE", OVERRIDES);
const MAY_DISPATCH: Table = guesses("MAY_DISPATCH", DISPATCHES);
const MAY_LOAD: Table = guesses("MAY_LOAD", LOADS);
const MAY_ENTER: Table = guesses("MAY_ENTER", ENTRY);
/// A mention has no known target, so its edges are always guesses.
const MAY_KEEP: Table = Table {
    ends: &[("Symbol", "Symbol"), ("Symbol", "Mention"), ("Mention", "Symbol")],
    ..guesses("MAY_KEEP", KEEPS)
};

const fn property(name: &'static str, ty: Type) -> Property {
    Property { name, ty, values: Vec::new }
}

const fn node(name: &'static str, meaning: &'static str, own: &'static [Property]) -> Table {
    edge(name, meaning, &[], own)
}

const fn edge(
    name: &'static str,
    meaning: &'static str,
    ends: &'static [(&'static str, &'static str)],
    own: &'static [Property],
) -> Table {
    Table { name, sure_name: name, meaning, ends, own, has_evidence: false }
}

/// The table for the low-confidence edges of the same kind as `sure`. They are stored apart, so
/// that a plain pattern leaves them out.
const fn guesses(name: &'static str, sure: Table) -> Table {
    Table { name, ..sure }
}

/// An edge between symbols that has evidence from a resolver.
const fn link(name: &'static str, meaning: &'static str, own: &'static [Property]) -> Table {
    Table { has_evidence: true, ..edge(name, meaning, &[("Symbol", "Symbol")], own) }
}
