//! What a template says, in a form that is the same for every template language.

use serde::{Deserialize, Serialize};

use super::{Name, Position, SymbolIx};
use crate::index_type;

index_type!(TermIx);

impl TermIx {
    pub const UNKNOWN: Self = Self::new(0);
}

/// The names in a template mean what the code that renders it says, so only a framework can link them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Template {
    /// The module, or the class that has the template inline.
    pub owner: SymbolIx,
    /// Stands for a page's links and forms. They depend on the routes that they lead to, while the
    /// code that renders the page does not.
    pub links: SymbolIx,
    pub notation: Notation,
    /// Each term comes after its parts. A variable of the template is replaced by its value's term.
    pub terms: Vec<Term>,
}

/// The template language that the text shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Notation {
    /// Django's or Jinja's, with `{% … %}`.
    Statements,
    /// Go's, with `{{ .Field }}`.
    Actions,
    /// Thymeleaf's, with `th:text="${…}"`.
    Attributes,
    /// Angular's. Plain HTML counts too, and so does a page that has only `{{ name }}`.
    Bindings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Term {
    Unknown,
    /// A name that the template does not bind.
    Name(Placed),
    Member(TermIx, Placed),
    /// What a loop over it yields, or what an index takes from it.
    Element(TermIx),
    Call(TermIx),
    Either(TermIx, TermIx),
    /// A short string.
    Text(Placed),
    /// `value | name`.
    Filter(TermIx, Placed),
    /// `{% name argument %}`, or a function in Go's `{{ name argument }}`.
    Tag(Placed),
    /// A library of tags and filters that Django's `{% load %}` names.
    Load(Name),
    /// Declares a part that other templates can ask for by its name alone.
    Define(Name),
    /// The nth parameter of a macro or a fragment. The whole file is the fragment without a name.
    Parameter {
        fragment: Name,
        place: usize,
    },
    Include(Box<Include>),
    /// An element that has a name or an attribute which HTML does not.
    Custom {
        name: Placed,
        attributes: Vec<Placed>,
    },
    /// The `src` of a `<script>`.
    Script(Placed),
    /// A function that an inline script or a handler calls, and that the page does not declare.
    Global(Placed),
    /// The name in `{% url "shop:cart" %}` or in `url_for("shop.cart")`.
    Route(Placed),
    /// Where a link or a form leads, with `{?}` for what is computed.
    Link {
        method: Name,
        url: Placed,
    },
}

/// A name or a string, and where it starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placed {
    pub text: Name,
    pub position: Position,
}

/// Extends, includes or imports another template, or calls a macro.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Include {
    /// Its text is empty if no file is named.
    pub file: Placed,
    pub fragment: Name,
    pub arguments: Vec<TermIx>,
    /// The variables that it hands on. Of several with one name, the last counts.
    pub variables: Vec<(Name, TermIx)>,
    /// Whether the other template also sees the names that this one was given.
    pub shares_context: bool,
}
