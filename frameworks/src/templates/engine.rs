//! What sets one template engine apart, and the data that it gives a template.

use std::rc::Rc;

use kg_model::facts::template::Notation;
use kg_model::facts::{Expr, ExprIx};
use kg_model::{FileIx, Name, SymbolRef};
use kg_resolvers::framework::{Code, ExprRef, In, Provided, Provisions, Type};

use super::files;

pub(super) struct Engine {
    pub name: &'static str,
    pub notations: &'static [Notation],
    /// The data for a template, from what [`Engine::provide_render`] was given.
    pub data: fn(&mut Code, &Provided) -> Data,
    /// The data that an expression of the host language has.
    pub data_of: fn(&mut Code, ExprRef) -> Data,
    /// What `object.name` means in a template.
    pub member: fn(&mut Code, &Type, &str) -> Member,
    /// What a call gives if the callee is no method.
    pub result: fn(&mut Code, &Type) -> Type,
    /// What a filter of the engine's own gives.
    pub filter: fn(&mut Code, &Type, &str) -> Type,
    /// Whether a template must load the file that registers a filter or a tag.
    pub needs_load: bool,
}

/// How a template can name a function that the code registers.
#[derive(Clone, Copy, Hash, PartialEq)]
pub(super) enum Registered {
    Filter,
    Tag,
    /// Like a variable that every template is given.
    Global,
}

#[derive(Clone)]
pub(super) enum Data {
    Typed(Type),
    Map(Rc<Map>),
}

/// A context, or a dictionary in one.
#[derive(Default)]
pub(super) struct Map {
    pub entries: Vec<(Name, Entry)>,
    /// Whether it may have entries that kg cannot see.
    pub is_open: bool,
}

pub(super) enum Entry {
    Expr(ExprRef),
    Typed(Type),
}

pub(super) struct Member {
    pub symbol: Option<SymbolRef>,
    /// A method is called without brackets, so this is then its result.
    pub gives: Type,
    /// What the same word may also run, such as a property's setter.
    pub companions: Vec<SymbolRef>,
}

impl Engine {
    pub const BLANK: Self = Self {
        name: "",
        notations: &[],
        data: |_, _| Data::Typed(Type::UNKNOWN),
        data_of: |code, at| Data::Typed(code.type_of(at)),
        member,
        result: |code, callee| code.result_of(callee),
        filter: |_, _, _| Type::UNKNOWN,
        needs_load: false,
    };

    /// The text of `render` is the template's name as the code spells it.
    pub fn provide_render(&self, provisions: &mut Provisions, render: Provided) {
        provisions.add(("renders", self.name, files::key(&render.text)), render.clone());
    }

    /// All that may render a template of this name, in whichever folder.
    pub fn renders<'w>(&self, code: &Code<'_, 'w>, name: &str) -> &'w [Provided] {
        code.provided(("renders", self.name, files::key(name)))
    }

    pub fn register(&self, to: &mut Provisions, kind: Registered, name: &str, function: SymbolRef) {
        to.add(("template function", self.name, kind, name), function);
    }

    pub fn registered<'w>(
        &self,
        code: &Code<'_, 'w>,
        kind: Registered,
        name: &str,
    ) -> &'w [Provided] {
        code.provided(("template function", self.name, kind, name))
    }
}

impl From<Map> for Data {
    fn from(map: Map) -> Self {
        Self::Map(map.into())
    }
}

/// A field, a property or a method of this very name.
pub(super) fn member(code: &mut Code, object: &Type, name: &str) -> Member {
    let (symbol, mut gives) = code.member(object, name);
    let declared = symbol.map(|it| code.symbol(it));
    let is_method = declared.is_none_or(|it| it.kind.is_function() && !it.is_property);
    if is_method && !gives.is_class() {
        let result = code.result_of(&gives);
        if result.is_known() || symbol.is_some() {
            gives = result;
        }
    }
    let holder = symbol.filter(|&it| code.symbol(it).is_property).and_then(|it| code.parent(it));
    let mut companions = holder.map(|it| code.children(it)).unwrap_or_default();
    companions.retain(|&it| Some(it) != symbol && code.symbol(it).name == name);
    Member { symbol, gives, companions }
}

/// The map, the key and the value of each `map["key"] = value` in a file, and of each entry of a Go map.
pub(super) fn entries_in<'w>(
    code: &Code<'_, 'w>,
    file: FileIx,
) -> impl Iterator<Item = (ExprIx, &'w Name, ExprRef)> + use<'w> {
    let facts = code.facts_of(file);
    facts.initialisers.iter().filter_map(move |&(entry, value)| {
        let Expr::Apply { base, arguments } = &facts[entry] else { return None };
        let Expr::Text { text, .. } = &facts[*arguments.first()?] else { return None };
        Some((*base, text, In(file, value)))
    })
}
