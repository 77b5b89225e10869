//! The syntax tree of a reading statement. Names have lost their backticks, and strings their escapes.

#[derive(Debug, PartialEq)]
pub(super) struct Statement {
    /// `EXPLAIN`, `EXPLAIN LOGICAL` or `PROFILE`.
    pub prefix: Option<&'static str>,
    /// More than one for a `UNION`.
    pub queries: Vec<Query>,
    pub keeps_duplicates: bool,
}

#[derive(Debug, PartialEq)]
pub(super) struct Query {
    pub clauses: Vec<Clause>,
    pub result: Projection,
}

#[derive(Debug, PartialEq)]
pub(super) enum Clause {
    Match(Match),
    OptionalMatch(Match),
    Unwind(Expr, String),
    With(Projection, Option<Expr>),
    Call(Procedure),
}

#[derive(Debug, PartialEq)]
pub(super) struct Procedure {
    pub name: String,
    pub arguments: Vec<Expr>,
    /// Each column with its new name.
    pub yields: Vec<(String, String)>,
    pub condition: Option<Expr>,
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Projection {
    pub is_distinct: bool,
    pub has_star: bool,
    pub items: Vec<Item>,
    /// Each key, and whether it descends.
    pub order: Vec<(Expr, bool)>,
    pub skip: Option<Expr>,
    pub limit: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Item {
    pub value: Expr,
    /// Its alias, or else the expression as it was typed.
    pub name: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Match {
    pub patterns: Vec<Pattern>,
    pub condition: Option<Expr>,
    /// What follows Kuzu's `HINT`: variables, parentheses, `JOIN` and `MULTI_JOIN`.
    pub join_order: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Pattern {
    pub name: Option<String>,
    /// The pattern is written as `shortestPath(…)`, so its search must also obey the clause's
    /// `WHERE`.
    pub obeys_condition: bool,
    pub start: Element,
    pub steps: Vec<PatternStep>,
}

/// What stands in a node's parentheses or an edge's brackets.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Element {
    pub name: Option<String>,
    /// The element must have one of these labels.
    pub labels: Vec<String>,
    pub properties: Vec<(String, Expr)>,
    pub condition: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct PatternStep {
    pub edge: Element,
    pub direction: Direction,
    pub repeat: Option<Repeat>,
    pub node: Element,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Direction {
    Right,
    Left,
    Either,
}

/// The `*` of a variable-length edge, and what follows it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Repeat {
    pub mode: Mode,
    pub least: u64,
    pub most: Option<u64>,
    pub filter: Option<PathFilter>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Mode {
    /// No edge may be used twice. A plain `*` means this.
    Trail,
    Acyclic,
    Shortest {
        all: bool,
        weight: Option<String>,
    },
}

/// `(edge, node | WHERE condition)`
#[derive(Clone, Debug, PartialEq)]
pub(super) struct PathFilter {
    pub edge: String,
    pub node: String,
    pub condition: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Expr {
    Null,
    Bool(bool),
    Number(String),
    Text(String),
    Parameter(String),
    Variable(String),
    List(Vec<Expr>),
    Map(Vec<(String, Expr)>),
    Property(Box<Expr>, String),
    /// `n.*`
    AllProperties(Box<Expr>),
    HasLabel(Box<Expr>, Vec<String>),
    Index(Box<Expr>, Box<Expr>),
    Slice(Box<Slice>),
    Not(Box<Expr>),
    Negative(Box<Expr>),
    IsNull(Box<Expr>),
    /// A run of operators of one precedence, such as `a + b - c`. It is stored flat, so that a long
    /// run does not nest deeply.
    Chain(Box<Expr>, Vec<(&'static str, Expr)>),
    Case(Box<Case>),
    Cast(Box<Expr>, String),
    /// The name is in lower case. A quantifier is a call with a list and a lambda.
    Call {
        name: String,
        is_distinct: bool,
        arguments: Vec<Expr>,
    },
    /// `name := value`, as an argument.
    Named(String, Box<Expr>),
    Lambda(Vec<String>, Box<Expr>),
    Comprehension(Box<Comprehension>),
    Reduce(Box<Reduce>),
    Exists(Vec<Match>),
    Count(Vec<Match>),
    /// A bare pattern as a condition.
    Pattern(Box<Match>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Slice {
    pub list: Expr,
    pub from: Option<Expr>,
    pub to: Option<Expr>,
    /// `[1:2]` counts from 1 and includes its end. `[1..2]` does neither.
    pub has_colon: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Case {
    pub subject: Option<Expr>,
    pub branches: Vec<(Expr, Expr)>,
    pub otherwise: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Comprehension {
    pub name: String,
    pub list: Expr,
    pub condition: Option<Expr>,
    pub value: Option<Expr>,
}

/// `reduce(total = start, name IN list | step)`
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Reduce {
    pub total: String,
    pub start: Expr,
    pub name: String,
    pub list: Expr,
    pub step: Expr,
}

impl Pattern {
    pub fn nodes(&self) -> impl Iterator<Item = &Element> {
        std::iter::once(&self.start).chain(self.steps.iter().map(|step| &step.node))
    }

    fn elements(&self) -> impl Iterator<Item = &Element> {
        self.nodes().chain(self.steps.iter().map(|step| &step.edge))
    }
}

impl Expr {
    pub fn call(name: &str, arguments: Vec<Expr>) -> Self {
        Self::Call { name: name.to_owned(), is_distinct: false, arguments }
    }

    pub fn is_aggregate(&self) -> bool {
        const AGGREGATES: &[&str] = &["avg", "collect", "count", "max", "min", "sum"];
        matches!(self, Self::Call { name, .. } if AGGREGATES.contains(&name.as_str()))
    }

    /// The outermost aggregates in it.
    pub fn aggregates(&self) -> Vec<&Self> {
        match self.is_aggregate() {
            true => vec![self],
            false => self.children().into_iter().flat_map(Self::aggregates).collect(),
        }
    }

    /// Whether the expression contains a variable of this name, even one that it binds itself.
    pub fn mentions(&self, name: &str) -> bool {
        let mut elements =
            self.subquery().iter().flat_map(|it| &it.patterns).flat_map(Pattern::elements);
        matches!(self, Self::Variable(own) if own == name)
            || elements.any(|element| element.name.as_deref() == Some(name))
            || self.children().into_iter().any(|child| child.mentions(name))
    }

    /// Splits `a AND b AND c` into its operands. Any other expression gives itself.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::Chain(_, rest) if rest[0].0 == "AND" => {
                self.children().into_iter().flat_map(Self::conjuncts).collect()
            }
            _ => vec![self],
        }
    }

    fn subquery(&self) -> &[Match] {
        match self {
            Self::Exists(matches) | Self::Count(matches) => matches,
            Self::Pattern(only) => std::slice::from_ref(only),
            _ => &[],
        }
    }

    fn children(&self) -> Vec<&Self> {
        match self {
            Self::Null | Self::Bool(_) | Self::Number(_) | Self::Text(_) => Vec::new(),
            Self::Parameter(_) | Self::Variable(_) => Vec::new(),
            Self::List(items) | Self::Call { arguments: items, .. } => items.iter().collect(),
            Self::Map(fields) => fields.iter().map(|(_, value)| value).collect(),
            Self::Property(inner, _)
            | Self::AllProperties(inner)
            | Self::HasLabel(inner, _)
            | Self::Not(inner)
            | Self::Negative(inner)
            | Self::IsNull(inner)
            | Self::Cast(inner, _)
            | Self::Named(_, inner)
            | Self::Lambda(_, inner) => vec![inner],
            Self::Index(list, index) => vec![list, index],
            Self::Slice(it) => [&it.list].into_iter().chain(&it.from).chain(&it.to).collect(),
            Self::Chain(first, rest) => {
                [&**first].into_iter().chain(rest.iter().map(|(_, next)| next)).collect()
            }
            Self::Case(it) => {
                let branches = it.branches.iter().flat_map(|(when, then)| [when, then]);
                it.subject.iter().chain(branches).chain([&it.otherwise]).collect()
            }
            Self::Comprehension(it) => {
                [&it.list].into_iter().chain(&it.condition).chain(&it.value).collect()
            }
            Self::Reduce(it) => vec![&it.start, &it.list, &it.step],
            Self::Exists(_) | Self::Count(_) | Self::Pattern(_) => {
                let matches = self.subquery();
                let elements =
                    matches.iter().flat_map(|it| &it.patterns).flat_map(Pattern::elements);
                let inline = elements.flat_map(|element| {
                    element.properties.iter().map(|(_, value)| value).chain(&element.condition)
                });
                inline.chain(matches.iter().flat_map(|it| &it.condition)).collect()
            }
        }
    }
}
