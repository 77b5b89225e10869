//! The types of values, as a framework sees them.

use kg_languages::modules::{ExprRef, In};
use kg_languages::semantics::Want;
use kg_model::facts::{Expr, Projection, ScopeKind};
use kg_model::{Name, SymbolRef};

use super::Code;
use crate::syntax::engine::Engine;
use crate::syntax::value::{Named, Value};

/// What is known of a value: an instance of a type, a class itself, a function, or nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Type(pub(super) Value);

impl Type {
    pub const UNKNOWN: Self = Self(Value::Unknown);

    pub fn instance_of(class: SymbolRef) -> Self {
        Self(Value::instance(class, []))
    }

    pub fn either(types: impl IntoIterator<Item = Self>) -> Self {
        Self(Value::either(types.into_iter().map(|it| it.0)))
    }

    /// The class whose instances have this type.
    pub fn class(self) -> Self {
        Self(self.0.class())
    }

    /// For a class, the type of its instances. Any other type stays as it is.
    pub fn instance(&self) -> Self {
        match self.0.plain() {
            Value::Class(instance) => Self(instance.plain().clone()),
            value => Self(value.clone()),
        }
    }

    pub fn is_class(&self) -> bool {
        matches!(self.0.plain(), Value::Class(_))
    }

    pub fn is_known(&self) -> bool {
        self.0.is_known()
    }

    /// The generic arguments of the type or the class.
    pub fn arguments(&self) -> Vec<Self> {
        self.instance().0.arguments().iter().cloned().map(Self).collect()
    }

    /// The parts of a union, or else the type itself.
    pub fn alternatives(&self) -> Vec<Self> {
        self.0.alternatives().iter().cloned().map(Self).collect()
    }

    pub(super) fn function_or_class(&self) -> Option<SymbolRef> {
        match self.0.plain() {
            Value::Function(signatures) => signatures.last()?.symbol,
            Value::Class(instance) => instance.symbol(),
            Value::All(parts) => parts.iter().find_map(|it| Self(it.clone()).function_or_class()),
            _ => None,
        }
    }
}

impl Code<'_, '_> {
    pub fn is_project(&self, symbol: SymbolRef) -> bool {
        self.engine.world.is_project(symbol)
    }

    /// The type of the value that `at` has.
    pub fn type_of(&mut self, at: ExprRef) -> Type {
        Type(self.asking().value(at))
    }

    /// The type that `at` spells, as a base, a parameter's type or a generic argument does.
    pub fn spelled_type(&mut self, at: ExprRef) -> Type {
        Type(self.asking().ty(at))
    }

    /// What reading the symbol gives: a field's value, a function, or a class.
    pub fn type_of_symbol(&mut self, symbol: SymbolRef) -> Type {
        Type(self.asking().value_of(&Named::symbol(symbol, kg_model::Rule::Scope)))
    }

    /// The declared types of a function's parameters.
    pub fn parameter_types(&mut self, function: SymbolRef) -> Vec<Type> {
        self.asking().parameter_types(function).into_iter().map(Type).collect()
    }

    /// What calling a value of this type gives.
    pub fn result_of(&mut self, function: &Type) -> Type {
        Type(self.asking().project(&function.0, Projection::Result))
    }

    /// What a loop over it, or awaiting it, gives.
    pub fn project(&mut self, of: &Type, how: Projection) -> Type {
        Type(self.asking().project(&of.0, how))
    }

    /// An instance of a type from a `.types` file, or else of an outside type with this name.
    pub fn outside_type(&mut self, name: &str, arguments: impl IntoIterator<Item = Type>) -> Type {
        Type(self.asking().standard_instance(name, arguments.into_iter().map(|it| it.0)))
    }

    /// The project's class that the value is, or is an instance of.
    pub fn class_of(&self, ty: &Type) -> Option<SymbolRef> {
        let class = ty.instance().0.symbol().filter(|&it| self.is_project(it))?;
        Some(self.engine.whole(class))
    }

    /// The last name of the outside class that the value is, or is an instance of.
    pub fn outside_class_of(&self, ty: &Type) -> Option<Name> {
        self.engine.outside_name(&ty.instance().0).map(Name::from)
    }

    /// The type and all of its supertypes, nearest first, with their generic arguments.
    pub fn ancestry(&mut self, ty: &Type) -> Vec<Type> {
        self.asking().ancestry(&ty.instance().0).into_iter().map(Type).collect()
    }

    /// The class and the project's classes that it derives from, nearest first.
    pub fn lineage(&mut self, class: SymbolRef) -> Vec<SymbolRef> {
        let find = |engine: &mut Engine| {
            let mut code = Code::in_hook(engine);
            let ancestry = code.ancestry(&Type::instance_of(class));
            ancestry.iter().filter_map(|it| code.class_of(it)).collect()
        };
        // While its bases are being worked out, a class has only itself.
        let found = self.asking().memoised(|memos| &mut memos.lineages, class, find);
        found.unwrap_or_else(|| Vec::from_iter(self.class_of(&Type::instance_of(class))))
    }

    /// Each declaration of a partial class. The first stands for the whole.
    pub fn parts_of(&self, class: SymbolRef) -> Vec<SymbolRef> {
        self.engine.parts(class).collect()
    }

    /// The type itself, or its nearest supertype, that is an outside type among the words of `names`.
    pub fn outside_ancestor(&mut self, ty: &Type, names: &str) -> Option<Type> {
        let is_listed = |name: Name| super::lists(names, &name);
        self.ancestry(ty).into_iter().find(|it| self.outside_class_of(it).is_some_and(is_listed))
    }

    pub fn derives_from(&mut self, class: SymbolRef, names: &str) -> bool {
        self.symbol(class).kind.is_type()
            && self.outside_ancestor(&Type::instance_of(class), names).is_some()
    }

    /// A member of a value, with those that frameworks add: the project's symbol, if it is one, and
    /// what reading it gives.
    pub fn member(&mut self, receiver: &Type, name: &str) -> (Option<SymbolRef>, Type) {
        let engine = self.asking();
        let mut named = engine.member(&receiver.0, name, Want::Callable);
        if !named.first().is_some_and(|it| engine.world.is_project(it)) {
            let added = engine.nested(|it| it.framework_member(&receiver.0, name));
            named = added.flatten().unwrap_or(named);
        }
        (named.first().filter(|&it| engine.world.is_project(it)), Type(engine.value_of(&named)))
    }

    /// The project's symbol of this name that a class declares or inherits, or that a module exports.
    /// What frameworks add does not count.
    pub fn member_of(&mut self, holder: SymbolRef, name: &str) -> Option<SymbolRef> {
        let own = self.type_of_symbol(holder);
        let engine = self.asking();
        [own.instance().0, own.0].iter().find_map(|receiver| {
            let found = engine.member(receiver, name, Want::Callable).first();
            found.filter(|&it| engine.world.is_project(it))
        })
    }

    /// What `this` is where the bare name `at` stands.
    pub fn this_at(&mut self, at: ExprRef) -> Type {
        let (world, file) = (self.engine.world, at.0);
        let Expr::Name { scope, .. } = world[at] else { return Type::UNKNOWN };
        let mut scopes = std::iter::successors(Some(scope), |&it| world[In(file, it)].parent);
        let members = scopes.find(|&it| world[In(file, it)].kind == ScopeKind::Members);
        members.map_or(Type::UNKNOWN, |it| Type(self.asking().this(In(file, it))))
    }
}
