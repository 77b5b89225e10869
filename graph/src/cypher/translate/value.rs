//! A translated expression: the engine's text, and what is known of its value.

use serde_json::Value as Json;

use super::Translated;
use crate::QueryError;
use crate::schema::{self, Table};

#[derive(Clone, Debug)]
pub(super) struct Value {
    pub text: String,
    pub ty: Type,
    pub may_be_null: bool,
    pub form: Form,
}

/// What decides whether the text needs parentheses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Form {
    /// A variable that a pattern bound. The engine can do more with it than with an equal value.
    Bound,
    Atom,
    /// Arithmetic, a comparison or a test.
    Operation,
    /// The result of `NOT`, `AND`, `OR` or `XOR`.
    Logic(&'static str),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Type {
    /// Always null, and so always written `null`.
    Null,
    Bool,
    Integer,
    Float,
    Text,
    Time,
    /// The engine's identity of a node or edge.
    Id,
    /// With the labels that it may have.
    Node(Vec<&'static str>),
    Edge(Vec<&'static str>),
    Path,
    /// The variable of a variable-length edge.
    Edges,
    List(Box<Items>),
    Map(Vec<(String, Type)>),
    /// What a function of the engine's own gives. The engine checks how it is used.
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Items {
    pub ty: Type,
    pub may_be_null: bool,
    /// Whether indices start at 0 or at 1. This is known only if the list was made by syntax that
    /// just one of Neo4j and Kuzu has.
    pub first: Option<u8>,
}

impl Value {
    pub const NULL: &str = "null";

    pub fn atom(text: impl Into<String>, ty: Type) -> Self {
        let may_be_null = matches!(ty, Type::Null | Type::Unknown);
        let text = if ty == Type::Null { Self::NULL.into() } else { text.into() };
        Self { text, ty, may_be_null, form: Form::Atom }
    }

    pub fn null() -> Self {
        Self::atom(Self::NULL, Type::Null)
    }

    pub fn integer(number: i64) -> Self {
        Self::atom(number.to_string(), Type::Integer)
    }

    pub fn string(text: &str) -> Self {
        Self::atom(format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'")), Type::Text)
    }

    /// A function that is null where an argument is.
    pub fn call(name: &str, arguments: &[&Self], ty: Type) -> Self {
        if arguments.iter().any(|it| it.ty == Type::Null) {
            return Self::null();
        }
        let texts = Vec::from_iter(arguments.iter().map(|it| it.text.as_str()));
        let called = Self::atom(format!("{name}({})", texts.join(", ")), ty);
        called.or_null_if(arguments.iter().any(|it| it.may_be_null))
    }

    /// An operator that is null where a side is.
    pub fn infix(&self, operator: &str, right: &Self, ty: Type) -> Self {
        if self.ty == Type::Null || right.ty == Type::Null {
            return Self::null();
        }
        let text = format!("{} {operator} {}", self.operand(), right.operand());
        Self { text, ty, may_be_null: self.may_be_null || right.may_be_null, form: Form::Operation }
    }

    pub fn cast(&self, ty: Type) -> Self {
        match ty.name().filter(|_| self.ty.differs_in_storage(&ty)) {
            Some(name) => Self::atom(format!("CAST({} AS {name})", self.text), ty)
                .or_null_if(self.may_be_null),
            None => self.clone(),
        }
    }

    /// Gives a null or an empty list the type of the values beside it.
    pub fn like(&self, ty: &Type) -> Self {
        if self.ty.is_open() && !ty.is_open() { self.cast(ty.clone()) } else { self.clone() }
    }

    /// The text, with a null cast to some type, because the engine cannot store an untyped value.
    pub fn storable(&self) -> String {
        if self.ty == Type::Null { self.cast(Type::Integer).text } else { self.text.clone() }
    }

    /// `self` where `condition` holds, and `otherwise` elsewhere.
    pub fn when(&self, condition: &Self, otherwise: &Self) -> Self {
        let (condition, then) = (&condition.text, &self.text);
        let text = format!("CASE WHEN {condition} THEN {then} ELSE {} END", otherwise.text);
        Self::atom(text, self.ty.clone()).or_null_if(self.may_be_null || otherwise.may_be_null)
    }

    /// `self`, but null where `owner` is.
    pub fn unless_null(self, owner: &Self) -> Self {
        if owner.may_be_null {
            self.when(&owner.test_null("IS NOT NULL"), &Self::null())
        } else {
            self
        }
    }

    pub fn test_null(&self, test: &str) -> Self {
        let text = format!("{} {test}", self.identity().operand());
        Self { form: Form::Operation, ..Self::atom(text, Type::Bool) }
    }

    /// A node or edge is compared by its id, and any other value as it is.
    pub fn identity(&self) -> Self {
        match self.ty {
            Type::Node(_) | Type::Edge(_) => Self::call("id", &[self], Type::Id),
            _ => self.clone(),
        }
    }

    pub fn or_null_if(mut self, may_be_null: bool) -> Self {
        self.may_be_null |= may_be_null;
        self
    }

    pub fn operand(&self) -> String {
        match self.form {
            Form::Bound | Form::Atom => self.text.clone(),
            Form::Operation | Form::Logic(_) => format!("({})", self.text),
        }
    }

    /// Refuses a value of the wrong type, which the engine would convert silently.
    pub fn expect(self, wanted: &[Type], user: &str) -> Translated<Self> {
        if matches!(self.ty, Type::Null | Type::Unknown) || wanted.contains(&self.ty) {
            return Ok(self);
        }
        let hint = match (&wanted[0], &self.ty) {
            (Type::Text, Type::List(_)) => {
                "test a list with `x IN list` or `any(x IN list WHERE …)`"
            }
            (Type::Text, Type::Node(_) | Type::Edge(_) | Type::Id) => {
                "use a property, such as `n.name`"
            }
            (Type::Text, _) => "convert it with toString()",
            (Type::Bool, _) => "compare it, as in `n > 0` or `size(list) > 0`",
            _ => "convert it with toInteger() or toFloat()",
        };
        let problem = format!("{user} takes {}, not {}", wanted[0].noun(), self.ty.noun());
        Err(QueryError::failed(problem, hint))
    }
}

impl Type {
    pub const NUMBERS: &[Self] = &[Self::Float, Self::Integer];

    pub fn list(ty: Self, may_be_null: bool, first: Option<u8>) -> Self {
        Self::List(Items { ty, may_be_null, first }.into())
    }

    pub fn any_node() -> Self {
        Self::Node(labels_where(Table::is_node))
    }

    pub fn any_edge() -> Self {
        Self::Edge(labels_where(|table| !table.is_node()))
    }

    pub fn of_column(ty: schema::Type) -> Self {
        match ty {
            schema::Type::Bool => Self::Bool,
            schema::Type::Float => Self::Float,
            schema::Type::Integer => Self::Integer,
            schema::Type::Text => Self::Text,
            schema::Type::TextList => Self::list(Self::Text, false, None),
            schema::Type::Timestamp => Self::Time,
        }
    }

    pub fn of_json(json: &Json) -> Self {
        match json {
            Json::Null => Self::Null,
            Json::Bool(_) => Self::Bool,
            Json::Number(number) if number.is_i64() => Self::Integer,
            Json::Number(_) => Self::Float,
            Json::String(_) => Self::Text,
            Json::Array(items) => {
                let common =
                    items.iter().try_fold(Self::Null, |ty, it| ty.common(&Self::of_json(it)));
                Self::list(common.unwrap_or(Self::Unknown), items.iter().any(Json::is_null), None)
            }
            Json::Object(fields) => {
                Self::Map(fields.iter().map(|(key, it)| (key.clone(), Self::of_json(it))).collect())
            }
        }
    }

    pub fn named(name: &str) -> Self {
        let known = [Self::Bool, Self::Integer, Self::Float, Self::Text, Self::Time];
        let is_it = |ty: &Self| ty.name().is_some_and(|own| own.eq_ignore_ascii_case(name));
        known.into_iter().find(is_it).unwrap_or(Self::Unknown)
    }

    /// The type that holds the values of both, if there is one.
    pub fn common(&self, other: &Self) -> Option<Self> {
        let union = |a: &[&'static str], b: &[&'static str]| {
            labels_where(|table| a.contains(&table.name) || b.contains(&table.name))
        };
        Some(match (self, other) {
            (Self::Null, known) | (known, Self::Null) => known.clone(),
            (Self::Unknown, _) | (_, Self::Unknown) => Self::Unknown,
            (Self::Integer, Self::Float) | (Self::Float, Self::Integer) => Self::Float,
            (Self::Node(a), Self::Node(b)) => Self::Node(union(a, b)),
            (Self::Edge(a), Self::Edge(b)) => Self::Edge(union(a, b)),
            (Self::List(a), Self::List(b)) => {
                let first = a.first.filter(|_| a.first == b.first);
                Self::list(a.ty.common(&b.ty)?, a.may_be_null || b.may_be_null, first)
            }
            (Self::Map(a), Self::Map(b)) if a.len() == b.len() => {
                let fields = a.iter().zip(b).map(|((key, a), (other_key, b))| {
                    (key == other_key).then_some(()).and(a.common(b)).map(|ty| (key.clone(), ty))
                });
                Self::Map(fields.collect::<Option<_>>()?)
            }
            (a, b) => (a == b).then(|| a.clone())?,
        })
    }

    /// The one type of values that stand in one list or column.
    pub fn of_all<'a>(
        values: impl IntoIterator<Item = &'a Value>,
        place: &str,
    ) -> Translated<Self> {
        values.into_iter().try_fold(Self::Null, |so_far, Value { ty, .. }| {
            so_far.common(ty).ok_or_else(|| {
                QueryError::failed(
                    format!("{place} cannot hold both {} and {}", so_far.noun(), ty.noun()),
                    "give them one type, as with toString(), or keep them apart in a map such as \
                     `{name: s.name, line: s.line}`, with its keys in one order",
                )
            })
        })
    }

    pub fn noun(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool => "true or false",
            Self::Integer => "a whole number",
            Self::Float => "a number",
            Self::Text => "text",
            Self::Time => "a time",
            Self::Id => "an internal id",
            Self::Node(_) => "a node",
            Self::Edge(_) => "an edge",
            Self::Path => "a path",
            Self::Edges | Self::List(_) => "a list",
            Self::Map(_) => "a map",
            Self::Unknown => "a value",
        }
    }

    /// Whether the engine needs a `CAST` from one to the other.
    pub fn differs_in_storage(&self, other: &Self) -> bool {
        self.name() != other.name()
    }

    /// Whether the type is still undetermined: null, or a list that holds nothing but nulls.
    fn is_open(&self) -> bool {
        match self {
            Self::List(items) => items.ty.is_open(),
            other => *other == Self::Null,
        }
    }

    /// The type's name as `CAST` spells it.
    fn name(&self) -> Option<String> {
        let column = match self {
            Self::Bool => schema::Type::Bool,
            Self::Integer => schema::Type::Integer,
            Self::Float => schema::Type::Float,
            Self::Text => schema::Type::Text,
            Self::Time => schema::Type::Timestamp,
            Self::List(items) => return Some(items.ty.name()? + "[]"),
            _ => return None,
        };
        Some(column.as_str().to_owned())
    }
}

fn labels_where(is_wanted: impl Fn(&Table) -> bool) -> Vec<&'static str> {
    schema::TABLES.iter().filter(|table| is_wanted(table)).map(|table| table.name).collect()
}
