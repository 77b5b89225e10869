//! JavaScript and TypeScript: variables, and assignments that define something.

use kg_model::facts::{
    Expr, ExprIx, Extension, Literal, Meaning, Projection, ScopeIx, ScopeKind, Visibility,
};
use kg_model::{ReferenceKind, SymbolKind};

use super::function::{is_definition, unwrapped};
use super::prototype::class_of;
use super::{Script, is_dotted, with_prefix};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;
use crate::script::JAVASCRIPT;

const MODULE_EXPORTS: &str = "module.exports";

impl Extractor<'_, Script> {
    pub(super) fn declarator(&mut self, node: Node<'_>, statement: Node<'_>) -> Option<()> {
        let name = node.field("name")?;
        let scope = if statement.is("variable_declaration") {
            self.hoisting_scope()
        } else {
            self.here.scope
        };
        if !name.is("identifier") {
            let value = self.declared_or_assigned(node.field("type"), node.field("value"));
            self.pattern(Some(name), value, scope);
            return Some(());
        }
        let (targets, initialiser) = assignment_chain(node.field("value"));
        let mut declaration = Declaration::named(name, node)?;
        if statement.first() == Some(node) {
            declaration = with_prefix(Declaration {
                first: statement,
                signature_start: statement.start(),
                ..declaration
            });
        }
        let meaning = if let Some(function) =
            initialiser.map(unwrapped).filter(|&value| is_definition(value))
        {
            let cast = initialiser
                .filter(|value| value.is("as_expression"))
                .and_then(|cast| cast.children().nth(1));
            let first_use = self.facts.references.len();
            let declared = node.field("type").or(cast).map(|ty| self.instance(ty));
            let uses = first_use..self.facts.references.len();
            let symbol = self.define(
                SymbolKind::Function,
                declaration,
                function,
                declared.unwrap_or(ExprIx::UNKNOWN),
            );
            self.facts.references[uses].iter_mut().for_each(|reference| reference.from = symbol);
            self.facts[symbol].value = declared.filter(|_| !function.is("class"));
            Meaning::Symbol(symbol)
        } else if self.facts[scope].kind == ScopeKind::Module
            && !initialiser.is_some_and(is_require)
        {
            let is_constant = statement.field_text("kind") == "const";
            let kind = if is_constant { SymbolKind::Constant } else { SymbolKind::Variable };
            let symbol = self.declare_unbound(kind, declaration.with_short_value(initialiser));
            let value = self
                .inside(symbol, |this| this.declared_or_assigned(node.field("type"), initialiser));
            self.facts[symbol].value = Some(value);
            Meaning::Symbol(symbol)
        } else {
            match self.declared_or_assigned(node.field("type"), initialiser) {
                target if self.is_required(target) => {
                    let bare = matches!(self.facts[target], Expr::Module(_));
                    if bare {
                        _ = self.refer(target, ReferenceKind::Import, name)
                    } else {
                        self.reclassify(target, ReferenceKind::Import)
                    }
                    Meaning::Alias { target, reexported: false }
                }
                value => Meaning::Local(value),
            }
        };
        self.bind_in(scope, name.text(), 0, meaning);
        if let Some(literal) = initialiser.filter(|it| it.is("object")) {
            self.note_literal_members(name, literal);
        }
        let variable = self.name(name);
        targets.into_iter().for_each(|target| self.store(target, variable, node));
        Some(())
    }

    pub(super) fn declared_or_assigned(
        &mut self,
        annotation: Option<Node<'_>>,
        initialiser: Option<Node<'_>>,
    ) -> ExprIx {
        let declared = annotation.map(|ty| self.instance(ty));
        let value = self.value_as(initialiser, declared.unwrap_or(ExprIx::UNKNOWN));
        declared.unwrap_or(value)
    }

    pub(super) fn assignment(&mut self, node: Node<'_>) -> ExprIx {
        let (mut targets, Some(right)) = assignment_chain(Some(node)) else {
            return self.walk_children(node);
        };
        let definition = Some(unwrapped(right)).filter(|&value| is_definition(value));
        let is_member = |target: &Node<'_>| {
            target.is("member_expression") && is_place(*target) && target.text() != MODULE_EXPORTS
        };
        let value = match (definition, targets.iter().position(is_member)) {
            (Some(function), Some(named)) => {
                self.assigned_function(targets.remove(named), function, node)
            }
            _ if targets.iter().any(|target| target.text() == MODULE_EXPORTS) => {
                self.exported_value(right, node)
            }
            (_, Some(named)) if right.is("object") && class_of(targets[named]).is_some() => {
                self.prototype_members(targets.remove(named), right)
            }
            (Some(function), None) if let Some(object) = computed_owner(&targets, function) => self
                .restoring(|this| {
                    let outer = (this.here.scope, this.here.qualifier.clone());
                    this.extend(object);
                    (this.here.scope, this.here.qualifier) = outer;
                    this.function_with_this(function, ExprIx::UNKNOWN)
                }),
            _ => {
                let target = targets.first().copied().filter(|&target| is_place(target));
                target.and_then(|target| self.note_prototype(target, right));
                let expected = self.silently(|this| this.value(target));
                self.value_as(right, expected)
            }
        };
        targets.into_iter().for_each(|target| self.store(target, value, node));
        value
    }

    /// `exports.f = …`, `Foo.prototype.f = …`, `this.f = …` or `object.f = …`, of a function.
    fn assigned_function(
        &mut self,
        target: Node<'_>,
        function: Node<'_>,
        statement: Node<'_>,
    ) -> ExprIx {
        let name = target.field("property").and_then(|name| Declaration::named(name, statement));
        let object = target.field("object").map(unwrapped);
        let (Some(object), Some(declaration)) = (object, name.map(with_prefix)) else {
            return self.value(function);
        };
        // A class declares its members elsewhere; this only gives one a value.
        if object.text().starts_with("this") && !self.may_add_field(target) {
            let expected = self.value(target);
            self.reclassify(expected, ReferenceKind::Write);
            return self.value_as(function, expected);
        }
        let is_static = is_class_name(object);
        let symbol = self.restoring(|this| {
            let (outer, mut kind, mut expected) =
                (this.here.scope, SymbolKind::Method, ExprIx::UNKNOWN);
            let scope = if is_exports(object) {
                (this.here.qualifier, kind) = ("exports".into(), SymbolKind::Function);
                this.facts.exports
            } else if let Some(members) = this.here.members.filter(|_| object.is("this")) {
                this.here.qualifier = this.facts[this.facts[members].owner].qualified_name.clone();
                members
            } else {
                if this.facts.language != JAVASCRIPT {
                    expected = this.silently(|this| this.value(target));
                }
                let outer_this = (this.here.this, this.here.members);
                let members = this.extend(object);
                if function.is("arrow_function") {
                    (this.here.this, this.here.members) = outer_this;
                } else if is_static {
                    this.here.this = this.add(Expr::TypeOf(this.here.this));
                }
                members
            };
            this.here.scope = outer;
            let symbol = this.define(kind, declaration, function, expected);
            this.bind_in(scope, declaration.name, 0, Meaning::Symbol(symbol));
            symbol
        });
        self.facts[symbol].visibility = Visibility::Public;
        self.facts[symbol].is_static = is_static;
        self.note_given_member(object, declaration.name);
        self.add(Expr::Symbol(symbol))
    }

    /// Moves into new members of `object`, or of the class whose prototype it is.
    pub(super) fn extend(&mut self, object: Node<'_>) -> ScopeIx {
        let owner = class_of(object).unwrap_or(object);
        let target = self.silently(|this| this.value(owner));
        let (position, members) = (self.position(object), self.open_members());
        let extension =
            Extension { target, interface: None, members, generics: Vec::new(), position };
        self.facts.extensions.push(extension);
        self.here.qualifier = if self.here.callable.is_some() {
            self.qualified(owner.text())
        } else {
            owner.text().into()
        };
        members
    }

    /// Records that `target` receives `value`.
    fn store(&mut self, target: Node<'_>, value: ExprIx, statement: Node<'_>) {
        let (object, name) = (target.field("object"), target.field("property"));
        match (object, name) {
            _ if target.text() == MODULE_EXPORTS => self.facts.module_value = Some(value),
            _ if target.text() == "exports" => {}
            (Some(object), Some(name)) if is_exports(object) => {
                self.export_member(name, value, statement)
            }
            (Some(object), Some(name)) if name.text() == "__proto__" => {
                self.value(object);
                self.mix_in(object, &[value]);
            }
            (Some(object), Some(name)) if class_of(object).is_some() => {
                self.attach(object, name, value);
            }
            _ => {
                let written = self.value(target);
                self.reclassify(written, ReferenceKind::Write);
                match (object, name) {
                    (_, Some(name)) if self.may_add_field(target) => {
                        _ = self.assign_field(name, value, target)
                    }
                    (Some(object), Some(name)) if object.is("this") => {
                        self.assign_late_field(name, value);
                    }
                    _ if class_of(target).is_some() => _ = self.mix_in(target, &[value]),
                    (Some(object), Some(name)) if self.adds_member(object, value) => {
                        self.attach(object, name, value);
                    }
                    (Some(object), None) if object.is("this") => {
                        self.assign_keyed_field(target.field("index"), value);
                    }
                    _ if target.is("identifier") => self.reassign(target.text(), value),
                    _ => self.note_assigned(written, value),
                }
            }
        }
    }

    /// After `routes[path] = route`, an index into `routes` gives a `route`, as one into an array does.
    fn note_assigned(&mut self, target: ExprIx, value: ExprIx) {
        let indexed = match &self.facts[target] {
            Expr::Either(meanings) => meanings.last().copied().unwrap_or(target),
            _ => target,
        };
        match self.facts[indexed] {
            Expr::Project { of, how: Projection::Index } => {
                self.note_stored_item(of, "Array", None, value)
            }
            _ => self.note_store(target, value),
        }
    }

    fn export_member(&mut self, name: Node<'_>, value: ExprIx, statement: Node<'_>) {
        let is_alias =
            matches!(self.facts[value], Expr::Name { .. } | Expr::Member { .. } | Expr::Symbol(_))
                || self.is_required(value);
        // Compilers start a module by setting each export to `void 0`.
        if statement.text().ends_with("void 0") {
            return;
        }
        let Some(declaration) = Declaration::named(name, statement).filter(|_| !is_alias) else {
            self.reclassify(value, ReferenceKind::Reexport);
            return self.export(name.text(), value);
        };
        let declaration = with_prefix(declaration).with_short_value(statement.field("right"));
        let symbol = self.declare_unbound(SymbolKind::Variable, declaration);
        self.facts[symbol].qualified_name = ecow::eco_format!("exports.{}", name.text());
        self.facts[symbol].value = Some(value);
        self.bind_in(self.facts.exports, name.text(), 0, Meaning::Symbol(symbol));
    }

    /// Whether `target` is `this.name`, for a field that nothing gives a type.
    fn may_add_field(&self, target: Node<'_>) -> bool {
        let Some(members) = self.here.members.filter(|_| target.field_text("object") == "this")
        else {
            return false;
        };
        match self.symbol_in(members, target.field_text("property")) {
            Some(known) => self.state.assigned_fields.contains(&known),
            None => {
                self.facts.language == JAVASCRIPT
                    && self.facts[self.facts[members].owner].members == Some(members)
            }
        }
    }

    fn assign_field(&mut self, name: Node<'_>, value: ExprIx, target: Node<'_>) -> Option<()> {
        let members = self.here.members?;
        // `this.f = this.f.bind(this)` is still the method.
        let is_rebinding = target.parent().is_some_and(|assignment| {
            assignment
                .field_text("right")
                .strip_prefix(target.text())
                .is_some_and(|rest| rest.starts_with(".bind("))
        });
        let declaration = Declaration::named(name, target).filter(|_| !is_rebinding)?;
        let field = self.symbol_in(members, name.text()).unwrap_or_else(|| {
            self.inside(self.facts[members].owner, |this| {
                let field = this.declare_unbound(SymbolKind::Field, declaration);
                this.facts[field].visibility = Visibility::Public;
                this.bind_in(members, name.text(), 0, Meaning::Symbol(field));
                this.state.assigned_fields.insert(field);
                field
            })
        });
        self.add_possible_value(field, value);
        Some(())
    }

    /// A variable that was declared with neither type nor value holds what it is given later.
    fn reassign(&mut self, name: &str, value: ExprIx) {
        let Some(binding) = self.bound(name) else { return };
        let is_empty = |this: &Self, held: ExprIx| {
            matches!(this.facts[held], Expr::Unknown | Expr::Literal(Literal::Null))
        };
        match self.facts[binding].meaning {
            Meaning::Local(held) if is_empty(self, held) => {
                self.facts[binding].meaning = Meaning::Local(value);
            }
            Meaning::Symbol(symbol)
                if self.facts[symbol].value.is_some_and(|held| is_empty(self, held)) =>
            {
                self.facts[symbol].value = Some(value);
            }
            _ => {}
        }
    }

    fn hoisting_scope(&self) -> ScopeIx {
        let mut scopes =
            std::iter::successors(Some(self.here.scope), |&scope| self.facts[scope].parent);
        let hoists = |&scope: &ScopeIx| {
            matches!(self.facts[scope].kind, ScopeKind::Function | ScopeKind::Module)
        };
        scopes.find(hoists).unwrap_or(ScopeIx::FILE)
    }
}

/// The targets and the value of `a = b = value`.
fn assignment_chain(mut value: Option<Node<'_>>) -> (Vec<Node<'_>>, Option<Node<'_>>) {
    let mut targets = Vec::new();
    while let Some(assignment) = value.filter(|value| value.is("assignment_expression")) {
        targets.extend(assignment.field("left"));
        value = assignment.field("right");
    }
    (targets, value)
}

/// The `object` of `object[key] = function …`, which the function has as its `this`.
fn computed_owner<'t>(targets: &[Node<'t>], function: Node<'_>) -> Option<Node<'t>> {
    let target = targets.first().filter(|_| function.is("function_expression"))?;
    target.field("object").filter(|&object| target.is("subscript_expression") && is_dotted(object))
}

/// Whether walking it twice declares nothing: `a.b.c`, `a["b"]` or `(a as Cart).b`.
fn is_place(target: Node<'_>) -> bool {
    let is_plain = !target.text().contains(['{', '>']);
    let is_named = target.field("index").is_none_or(|index| index.is("string"));
    let object = target.field("object").map(unwrapped);
    is_dotted(target) || is_plain && is_named && object.is_some_and(is_dotted)
}

pub(super) fn is_class_name(object: Node<'_>) -> bool {
    object.is("identifier") && object.text().starts_with(char::is_uppercase)
}

pub(super) fn is_exports(object: Node<'_>) -> bool {
    matches!(object.text(), "exports" | MODULE_EXPORTS)
}

/// `require("…")`, or a member of it.
fn is_require(value: Node<'_>) -> bool {
    let innermost = std::iter::successors(Some(value), |value| value.field("object")).last();
    innermost.is_some_and(|call| {
        call.field_text("function") == "require"
            && call.items("arguments").any(|argument| argument.is("string"))
    })
}
