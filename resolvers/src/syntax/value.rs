//! What an expression evaluates to.

use std::rc::Rc;

use kg_languages::modules::{BindingRef, In, Module, ScopeRef};
use kg_model::facts::CallableIx;
use kg_model::{Name, Rule, SymbolRef, UnresolvedReason};
use serde::{Deserialize, Serialize};

/// A union keeps this many parts.
const MAX_UNION_PARTS: usize = 8;
/// Generic types can double with each call. A value with more parts than this loses them.
const MAX_VALUE_PARTS: usize = 256;

/// A type stands for its instances: the value of `x: Foo` and the type `Foo` are the same here.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Unknown,
    Null,
    /// Came out of code outside the project, with a type that is not known.
    Opaque,
    /// From an import that nothing explains, so it may well be the project's. An instance of a type
    /// that is imported so has a foreign head; what such code returns has none.
    Unexplained(Option<Head>),
    Module(Module),
    Instance(Head, Rc<[Value]>),
    /// The type itself, as in a static call. Around a foreign head, anything named from outside.
    Class(Rc<Value>),
    Parameter(BindingRef),
    /// The receiver: of this type, or of a subtype that a call site will supply.
    This(Rc<Value>),
    /// The type of a member of a type that is not settled yet.
    Lookup(Rc<Value>, Name),
    /// With one signature per overload.
    Function(Rc<[Signature]>),
    Object(ScopeRef, Rc<Substitution>),
    Tuple(Rc<[Value]>),
    Either(Rc<[Value]>),
    All(Rc<[Value]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Head {
    /// Of the project, or of a language's standard types.
    Symbol(SymbolRef),
    /// Outside the project, and known by its last name only.
    Foreign(Name),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Signature {
    pub callable: In<CallableIx>,
    pub symbol: Option<SymbolRef>,
    pub substitution: Rc<Substitution>,
}

/// What a declaration's receiver and type parameters stand for at one use of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Substitution {
    pub this: Option<Value>,
    /// An unknown entry may still be inferred from arguments.
    pub parameters: Vec<(BindingRef, Value)>,
}

/// What a name means.
#[derive(Clone, Debug)]
pub(super) enum Named {
    Symbols(Rc<Found>),
    /// Something with no symbol: a local, a module, a type parameter, or a thing from outside.
    Value(Value),
    Unknown(UnresolvedReason),
}

#[derive(Clone, Debug)]
pub(super) struct Found {
    /// Overloads, merged declarations or a union's members, best first. Never empty.
    pub candidates: Vec<Candidate>,
    /// The same name in builds other than the default.
    pub twins: Vec<SymbolRef>,
    pub rule: Rule,
    /// Reached through the type, not through an instance.
    pub via_type: bool,
    /// The candidates belong to different parts of a union, so any of them may run.
    pub is_union: bool,
    /// The candidates are a getter, and maybe its setter, used as a property.
    pub is_accessor: bool,
    /// What reading or calling it gives, where a framework says so in place of its declaration.
    pub gives: Option<Value>,
}

#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub symbol: SymbolRef,
    pub substitution: Rc<Substitution>,
}

impl Value {
    pub fn instance(symbol: SymbolRef, arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::Instance(Head::Symbol(symbol), arguments.into_iter().collect())
    }

    pub fn foreign(name: &str) -> Self {
        Self::Instance(Head::Foreign(name.into()), Rc::default())
    }

    /// A module, type or function outside the project.
    pub fn outside(name: &str) -> Self {
        Self::foreign(name).class()
    }

    /// A module, type or function from an import that nothing explains.
    pub fn unexplained(name: &str) -> Self {
        Self::Unexplained(Some(Head::Foreign(name.into()))).class()
    }

    pub fn class(self) -> Self {
        match self {
            Self::Unknown | Self::Opaque | Self::Unexplained(None) => self,
            _ => Self::Class(Rc::new(self)),
        }
    }

    /// A union of the parts that say something.
    pub fn either(parts: impl IntoIterator<Item = Self>) -> Self {
        let (mut known, mut vague) = (Vec::new(), None);
        for part in parts {
            for part in part.alternatives() {
                match part {
                    Self::Null => vague = vague.or(Some(Self::Null)),
                    Self::Opaque if matches!(vague, Some(Self::Unknown | Self::Unexplained(_))) => {
                    }
                    Self::Unknown | Self::Opaque | Self::Unexplained(None) => {
                        vague = Some(part.clone())
                    }
                    _ if known.contains(part) || known.len() == MAX_UNION_PARTS => {}
                    _ => known.push(part.clone()),
                }
            }
        }
        match known.len() {
            0 => vague.unwrap_or(Self::Unknown),
            1 => known.remove(0),
            _ => Self::Either(known.into()),
        }
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut known: Vec<_> = parts.into_iter().filter(|part| *part != Self::Unknown).collect();
        match known.len() {
            0 => Self::Unknown,
            1 => known.remove(0),
            _ => Self::All(known.into()),
        }
    }

    pub fn alternatives(&self) -> &[Self] {
        match self {
            Self::Either(parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown | Self::Null | Self::Opaque | Self::Unexplained(None))
    }

    /// Whether it is a module, type or function that kg knows by name only, explained or not.
    pub fn is_outside(&self) -> bool {
        matches!(self, Self::Class(inner)
            if matches!(**inner, Self::Instance(Head::Foreign(_), _) | Self::Unexplained(_)))
    }

    pub fn is_unexplained(&self) -> bool {
        match self.plain() {
            Self::Class(inner) => inner.is_unexplained(),
            value => matches!(value, Self::Unexplained(_)),
        }
    }

    /// Without the mark that it is the receiver.
    pub fn plain(&self) -> &Self {
        match self {
            Self::This(inner) => inner.plain(),
            _ => self,
        }
    }

    pub fn head(&self) -> Option<&Head> {
        match self.plain() {
            Self::Instance(head, _) => Some(head),
            Self::Unexplained(head) => head.as_ref(),
            _ => None,
        }
    }

    pub fn symbol(&self) -> Option<SymbolRef> {
        match self.head()? {
            Head::Symbol(symbol) => Some(*symbol),
            Head::Foreign(_) => None,
        }
    }

    pub fn arguments(&self) -> &[Self] {
        match self.plain() {
            Self::Instance(_, arguments) => arguments,
            _ => &[],
        }
    }

    /// This value, or its outline if it has grown past the bound.
    pub fn bounded(self) -> Self {
        let mut parts = 0;
        let is_too_big = self.any(&mut |_| {
            parts += 1;
            parts > MAX_VALUE_PARTS
        });
        if is_too_big { self.outline() } else { self }
    }

    /// Its type without the generic arguments, which is enough to find a member.
    fn outline(&self) -> Self {
        match self {
            Self::Instance(head, arguments) => {
                Self::Instance(head.clone(), arguments.iter().map(|_| Self::Unknown).collect())
            }
            _ => Self::Unknown,
        }
    }

    /// Whether `test` holds for this value or any within it.
    pub fn any(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        if test(self) {
            return true;
        }
        match self {
            Self::Instance(_, parts)
            | Self::Tuple(parts)
            | Self::Either(parts)
            | Self::All(parts) => parts.iter().any(|part| part.any(test)),
            Self::Class(inner) | Self::This(inner) | Self::Lookup(inner, _) => inner.any(test),
            Self::Object(_, substitution) => substitution.values().any(|part| part.any(test)),
            Self::Function(signatures) => signatures
                .iter()
                .take(1)
                .flat_map(|s| s.substitution.values())
                .any(|part| part.any(test)),
            _ => false,
        }
    }
}

impl Substitution {
    pub fn is_empty(&self) -> bool {
        self.this.is_none() && self.parameters.is_empty()
    }

    pub fn get(&self, parameter: BindingRef) -> Option<&Value> {
        self.parameters.iter().find(|(known, _)| *known == parameter).map(|(_, value)| value)
    }

    /// Sets a parameter that has no value yet.
    pub fn infer(&mut self, parameter: BindingRef, value: Value) {
        match self.parameters.iter_mut().find(|(known, _)| *known == parameter) {
            Some((_, known)) if known.is_known() || value == Value::Unknown => {}
            Some((_, known)) => *known = value,
            None => self.parameters.push((parameter, value)),
        }
    }

    fn values(&self) -> impl Iterator<Item = &Value> {
        self.this.iter().chain(self.parameters.iter().map(|(_, value)| value))
    }
}

impl Named {
    pub fn symbol(symbol: SymbolRef, rule: Rule) -> Self {
        Self::Symbols(Rc::new(Found::of(symbol, rule)))
    }

    pub fn overloads(candidates: Vec<Candidate>, rule: Rule) -> Self {
        Self::Symbols(Rc::new(Found::new(candidates, rule)))
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown(_))
    }

    /// Whether it comes from an import that nothing explains.
    pub fn is_unexplained(&self) -> bool {
        matches!(self, Self::Value(value) if value.is_unexplained())
    }

    pub fn first(&self) -> Option<SymbolRef> {
        match self {
            Self::Symbols(found) => found.candidates.first().map(|candidate| candidate.symbol),
            _ => None,
        }
    }

    /// Credits `rule`, unless the name was in doubt already.
    pub fn by(mut self, rule: Rule) -> Self {
        if let Self::Symbols(found) = &mut self
            && found.rule != rule
            && found.rule != Rule::Ambiguous
            && !found.rule.is_framework()
        {
            Rc::make_mut(found).rule = rule;
        }
        self
    }
}

impl Found {
    pub fn new(candidates: Vec<Candidate>, rule: Rule) -> Self {
        Self {
            candidates,
            twins: Vec::new(),
            rule,
            via_type: false,
            is_union: false,
            is_accessor: false,
            gives: None,
        }
    }

    pub fn of(symbol: SymbolRef, rule: Rule) -> Self {
        Self::new(vec![Candidate { symbol, substitution: Rc::default() }], rule)
    }
}
