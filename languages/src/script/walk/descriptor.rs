//! JavaScript and TypeScript: members that property descriptors define, as in
//! `Object.defineProperty(Cart.prototype, "total", { get() { … } })`.

use kg_model::SymbolKind;
use kg_model::facts::{Expr, ExprIx, Meaning, ScopeIx, Visibility};

use super::assignment::{is_class_name, is_exports};
use super::function::{is_function, parameter_name, unwrapped};
use super::{Script, is_dotted, key_text};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;
use crate::script::JAVASCRIPT;

/// Which key of a descriptor holds a function or a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Get,
    Set,
    Value,
}

/// The object that is given members.
#[derive(Clone)]
struct Owner {
    members: ScopeIx,
    /// What `this` means in its accessors and methods.
    this: (ExprIx, Option<ScopeIx>),
    /// Its value, where a declared type may list the members too.
    typed: ExprIx,
    is_static: bool,
}

impl Extractor<'_, Script> {
    /// A call of `Object.defineProperty` or `Object.defineProperties`, or of a function that wraps the first.
    pub(super) fn defined_properties(&mut self, call: Node<'_>) -> Option<ExprIx> {
        let function = call.field("function")?;
        let mut arguments = call.items("arguments");
        let (object, second, third) = (arguments.next()?, arguments.next()?, arguments.next());
        let is_plural = function.text() == "Object.defineProperties" && second.is("object");
        let third = third.filter(|_| second.is("string"));
        let is_single =
            function.text() == "Object.defineProperty" && third.is_some_and(|it| it.is("object"));
        let part = third.filter(|&it| is_function(it)).and_then(|_| self.wrapped_part(function));
        if !(is_plural || is_single || part.is_some()) || !is_dotted(unwrapped(object)) {
            return None;
        }
        let callee = self.value(function);
        let result = self.call(callee, std::iter::once(object).chain(third.map(|_| second)));
        let name = key_text(second);
        self.restoring(|this| {
            let owner = this.owner(object);
            match (third, part) {
                (Some(function), Some(part)) => {
                    this.described_function(&owner, (name, second), part, function, function);
                }
                (Some(descriptor), None) => this.descriptor(&owner, name, descriptor),
                (None, _) => this.descriptors(&owner, second),
            }
        });
        if !is_plural {
            self.note_given_member(object, name);
        }
        Some(result)
    }

    /// `Object.create(parent, descriptors)` is a new object, so what is added to it stays off `parent`.
    /// A variable at the top of a file is a symbol, which already has members of its own.
    pub(super) fn created_object(&mut self, call: Node<'_>) -> Option<ExprIx> {
        let function = call.field("function").filter(|it| it.text() == "Object.create")?;
        let mut arguments = call.items("arguments");
        let (parent, descriptors) = (arguments.next()?, arguments.next());
        let is_understood = descriptors.map_or(self.here.callable.is_some(), |it| it.is("object"));
        if self.facts.language != JAVASCRIPT || !is_understood {
            return None;
        }
        let callee = self.value(function);
        let created = self.call(callee, std::iter::once(parent));
        Some(self.restoring(|this| {
            let (scope, outer) = (this.here.scope, (this.here.this, this.here.members));
            let members = this.open_members();
            this.glob(created, call, false);
            let own = (this.here.this, this.here.members);
            (this.here.scope, (this.here.this, this.here.members)) = (scope, outer);
            let owner = Owner { members, this: own, typed: ExprIx::UNKNOWN, is_static: false };
            descriptors.into_iter().for_each(|it| this.descriptors(&owner, it));
            this.add(Expr::Object(members))
        }))
    }

    /// Also sets the qualifier for the new members.
    fn owner(&mut self, written: Node<'_>) -> Owner {
        let object = unwrapped(written);
        let (scope, outer) = (self.here.scope, (self.here.this, self.here.members));
        let mut typed = ExprIx::UNKNOWN;
        if self.facts.language != JAVASCRIPT {
            typed = self.silently(|this| this.value(object));
        }
        let is_static = is_class_name(object);
        let members = match self.here.members {
            _ if is_exports(object) => {
                self.here.qualifier = "exports".into();
                self.facts.exports
            }
            Some(members) if object.is("this") && typed == ExprIx::UNKNOWN => {
                self.here.qualifier = self.facts[self.facts[members].owner].qualified_name.clone();
                members
            }
            _ => self.extend(object),
        };
        let this = (self.here.this, self.here.members);
        (self.here.scope, (self.here.this, self.here.members)) = (scope, outer);
        Owner { members, this, typed, is_static }
    }

    fn descriptors(&mut self, owner: &Owner, list: Node<'_>) {
        for entry in list.children() {
            match (entry.field("key"), entry.field("value")) {
                (Some(key), Some(descriptor)) if descriptor.is("object") => {
                    if key.is("computed_property_name") {
                        self.walk_children(key);
                    }
                    self.descriptor(owner, key_text(key), descriptor);
                }
                (_, value) => _ = self.value(value.unwrap_or(entry)),
            }
        }
    }

    fn descriptor(&mut self, owner: &Owner, name: &str, descriptor: Node<'_>) {
        for entry in descriptor.children() {
            let key = entry.field("key").or(entry.field("name")).unwrap_or(entry);
            let value = entry.field("value").unwrap_or(entry);
            let function =
                Some(unwrapped(value)).filter(|&it| is_function(it) || it.is("method_definition"));
            match (Part::named(key_text(key)), function) {
                // Compilers write `export { total } from "./cart"` as a getter.
                (Some(Part::Get), Some(getter))
                    if owner.members == self.facts.exports
                        && let Some(exported) = only_result(getter) =>
                {
                    let target = self.value(exported);
                    self.reclassify(target, kg_model::ReferenceKind::Reexport);
                    self.export(name, target);
                }
                (Some(part), Some(function)) => {
                    self.described_function(owner, (name, key), part, entry, function);
                }
                (Some(Part::Value), None) => {
                    let held = self.value(value);
                    if self.facts[held].literal().is_none() {
                        self.bind_in(owner.members, name, 0, self.meaning_of(held));
                    }
                }
                _ => _ = self.value(value),
            }
        }
    }

    /// The symbol has the property's name, and stands at `key`.
    fn described_function(
        &mut self,
        owner: &Owner,
        (name, key): (&str, Node<'_>),
        part: Part,
        entry: Node<'_>,
        function: Node<'_>,
    ) {
        let Some(declaration) = Declaration::named(key, entry) else { return };
        let declaration = Declaration { name, ..declaration };
        let symbol = self.restoring(|this| {
            if !function.is("arrow_function") {
                (this.here.this, this.here.members) = owner.this;
                if owner.is_static {
                    this.here.this = this.add(Expr::TypeOf(this.here.this));
                }
            }
            let expected = this.declared_part(owner.typed, name);
            this.define(SymbolKind::Method, declaration, function, expected)
        });
        let declared = &mut self.facts[symbol];
        declared.visibility = Visibility::Public;
        (declared.is_static, declared.is_property) = (owner.is_static, part != Part::Value);
        if part != Part::Set || self.bound_in(owner.members, name).is_none() {
            self.bind_in(owner.members, name, 0, Meaning::Symbol(symbol));
        }
    }

    /// What a function of this file defines, if it is like
    /// `function getter(object, name, get) { Object.defineProperty(object, name, { get }); }`.
    fn wrapped_part(&mut self, callee: Node<'_>) -> Option<Part> {
        let wrappers = self.state.property_wrappers.get_or_insert_with(|| {
            let statements = callee.tree.root().children();
            let functions = statements.filter(|it| it.is("function_declaration"));
            functions
                .filter_map(|it| Some((it.field_text("name").into(), defined_part(it)?)))
                .collect()
        });
        wrappers.get(callee.text()).copied()
    }
}

impl Part {
    fn named(key: &str) -> Option<Self> {
        match key {
            "get" => Some(Self::Get),
            "set" => Some(Self::Set),
            "value" => Some(Self::Value),
            _ => None,
        }
    }
}

fn defined_part(wrapper: Node<'_>) -> Option<Part> {
    let parameters = wrapper.items("parameters").map(|it| it.field("pattern").unwrap_or(it));
    let [object, name, function] = parameters.map(parameter_name).collect::<Vec<_>>()[..] else {
        return None;
    };
    let mut calls = wrapper.items("body").filter_map(Node::first);
    let call = calls.find(|it| it.field_text("function") == "Object.defineProperty")?;
    let [first, second, descriptor] = call.items("arguments").collect::<Vec<_>>()[..] else {
        return None;
    };
    let mut entries = descriptor.children();
    let entry = entries.find(|it| it.field("value").unwrap_or(*it).text() == function)?;
    let part = Part::named(entry.field("key").unwrap_or(entry).text());
    part.filter(|_| (first.text(), second.text()) == (object, name))
}

/// The `a.b` of a function that does nothing but return it.
fn only_result(function: Node<'_>) -> Option<Node<'_>> {
    let body = function.field("body")?;
    let result = match body.first().filter(|_| body.is("statement_block")) {
        Some(statement) => statement.first().filter(|_| statement.is("return_statement"))?,
        None => body,
    };
    is_dotted(result).then_some(result)
}
