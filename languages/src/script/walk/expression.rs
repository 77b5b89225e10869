//! JavaScript and TypeScript: expressions.

use kg_model::facts::{Expr, ExprIx, Literal, Meaning, Projection, ScopeIx, Visibility, protocol};
use kg_model::{ReferenceKind, SymbolIx, SymbolKind};

use super::class::keyed;
use super::function::{is_definition, is_function, unwrapped};
use super::{Script, is_dotted, key_text};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::{Extractor, Walk};
use crate::extract::tree::Node;

impl Walk for Extractor<'_, Script> {
    fn visit(&mut self, node: Node<'_>) -> ExprIx {
        match node.kind() {
            "identifier" if node.text() == "exports" && self.bound("exports").is_none() => {
                self.own_exports()
            }
            "identifier" if let Some(module) = self.repaired_import(node, false) => module,
            "identifier" | "shorthand_property_identifier" => {
                self.use_name(node, ReferenceKind::Value)
            }
            "member_expression" if node.text() == "module.exports" => self.own_exports(),
            "member_expression" | "nested_identifier" => {
                let object = self.value(node.field("object"));
                let member = self.use_member(object, node.field("property"), ReferenceKind::Value);
                self.narrowed(node, member)
            }
            "call_expression" => self.call_expression(node),
            "new_expression" => {
                let class = self.generic_value(node.field("constructor"), node);
                self.construct(class, node.items("arguments"))
            }
            "instantiation_expression" => self.generic_value(node.first(), node),
            "this" => self.here.this,
            "super" => self.super_value(),
            "string" | "template_string" => self.quoted(node, "template_substitution"),
            "number" => self.literal(Literal::Double),
            "true" | "false" => self.literal(Literal::Boolean),
            "null" | "undefined" => self.literal(Literal::Null),
            "regex" => self.builtin_instance("RegExp", &[]),
            "parenthesized_expression" => self.value(node.first()),
            "non_null_expression" => self.non_null(node),
            "sequence_expression" => {
                self.values(node.children()).last().copied().unwrap_or(ExprIx::UNKNOWN)
            }
            "as_expression" | "satisfies_expression" | "type_assertion" => self.cast(node),
            "await_expression" => {
                let promise = self.value(node.first());
                self.project(promise, Projection::Await)
            }
            "spread_element" => {
                let list = self.value(node.first());
                self.project(list, Projection::Element)
            }
            "subscript_expression" => self.subscript(node),
            "assignment_expression" => self.assignment(node),
            "augmented_assignment_expression" | "update_expression" => {
                let target = self.value(node.first());
                self.reclassify(target, ReferenceKind::Write);
                if let Some(name) = node.first().and_then(|it| it.field("property")) {
                    self.read_implicitly(target, name);
                }
                self.value_as(node.field("right"), target);
                target
            }
            "binary_expression" => self.binary(node),
            "ternary_expression" => {
                for (branch, holds) in node.children().skip(1).zip([true, false]) {
                    self.assume(
                        (node.first().unwrap_or(node), holds),
                        branch.start()..branch.end(),
                    );
                }
                let parts = self.values(node.children());
                self.add(Expr::Either(parts.iter().skip(1).copied().collect()))
            }
            "class" => self.class_expression(node).unwrap_or(ExprIx::UNKNOWN),
            "jsx_opening_element" | "jsx_self_closing_element" => self.jsx(node),
            "jsx_closing_element" => ExprIx::UNKNOWN,
            "decorator" => {
                let value = self.value(node.first());
                self.also_refer(value, ReferenceKind::Decorate);
                value
            }
            _ if Self::is_contextual(node) => self.visit_as(node, ExprIx::UNKNOWN),
            _ => {
                self.statement(node);
                ExprIx::UNKNOWN
            }
        }
    }

    fn visit_as(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx {
        match node.kind() {
            "object" => self.restoring(|this| {
                let outer = (this.here.this, this.here.members);
                let members = this.open_members();
                this.object_members(node, expected, outer);
                this.add(Expr::Object(members))
            }),
            "array" => {
                let element =
                    self.part_of(expected, |of| Expr::Project { of, how: Projection::Element });
                let items: Vec<_> =
                    node.children().map(|item| self.value_as(item, element)).collect();
                self.collection("Array", &items)
            }
            _ if let Some(handler) = self.inline_handler(node, expected) => handler,
            _ if let Some(test) = self.test_body(node, expected) => test,
            _ => self.anonymous_function(node, expected),
        }
    }

    fn is_contextual(node: Node<'_>) -> bool {
        is_function(node) || matches!(node.kind(), "object" | "array")
    }

    fn visit_type(&mut self, node: Node<'_>) -> ExprIx {
        self.type_of(node)
    }
}

/// What `this` means outside an object literal, and the members that it has.
type Receiver = (ExprIx, Option<ScopeIx>);

impl Extractor<'_, Script> {
    /// Binds a literal's properties in the current scope. Only its methods see it as `this`.
    pub(super) fn object_members(&mut self, node: Node<'_>, expected: ExprIx, outer: Receiver) {
        let own = (self.here.this, self.here.members);
        for member in node.children() {
            let key = member.field("key").or(member.field("name")).unwrap_or(member);
            let name = key_text(key);
            let value = member.field("value");
            let definition = value.map(unwrapped).filter(|&value| is_definition(value));
            let is_method = member.is("method_definition")
                || definition.is_some_and(|f| !f.is("arrow_function"));
            (self.here.this, self.here.members) = if is_method { own } else { outer };
            let wanted = self.declared_part(expected, name);
            let symbol = match (member.kind(), definition.zip(keyed(key, member))) {
                ("method_definition", _) => self.method(member, wanted),
                ("pair", Some((function, declaration))) => {
                    let symbol = self.define(SymbolKind::Method, declaration, function, wanted);
                    self.bind(name, Meaning::Symbol(symbol));
                    Some(symbol)
                }
                ("spread_element", _) => {
                    let source = self.value(member.first());
                    self.glob(source, node, true);
                    None
                }
                ("pair", None) if name == "__proto__" => {
                    let parent = self.value(value);
                    self.glob(parent, node, false);
                    None
                }
                _ => {
                    let held = self.data_property(key, value.unwrap_or(member), wanted);
                    // Under another key, as in `{ onError: report }`, it is rather a callback.
                    if value.is_none_or(|value| value.text() == name) {
                        self.note_receiver(held, own.0);
                    }
                    self.note_stored(wanted, held);
                    None
                }
            };
            if key.is("computed_property_name") && member.is("pair") {
                self.walk_children(key);
            }
            if let Some(symbol) = symbol {
                self.facts[symbol].visibility = Visibility::Public;
            }
        }
    }

    /// The member that a declared type has under this name.
    pub(super) fn declared_part(&mut self, expected: ExprIx, name: &str) -> ExprIx {
        self.part_of(expected, |object| Expr::Member { object, name: name.into(), scope: None })
    }

    fn data_property(&mut self, key: Node<'_>, node: Node<'_>, expected: ExprIx) -> ExprIx {
        let (name, outer) = (key_text(key), self.here.qualifier.clone());
        if node.is("object") {
            self.here.qualifier = self.qualified(name);
        }
        let target = self.value_as(node, expected);
        self.here.qualifier = outer;
        let is_alias =
            is_dotted(node) || node.is("shorthand_property_identifier") || self.is_required(target);
        let binding = self.bind(
            name,
            if is_alias {
                Meaning::Alias { target, reexported: true }
            } else {
                Meaning::Local(target)
            },
        );
        let position = self.lines.position(key.start() + u32::from(key.is("string")));
        self.facts.keys.push((binding, position));
        self.facts.key_slots.extend((expected != ExprIx::UNKNOWN).then_some((position, expected)));
        target
    }

    fn part_of(&mut self, whole: ExprIx, part: impl FnOnce(ExprIx) -> Expr) -> ExprIx {
        if whole == ExprIx::UNKNOWN { whole } else { self.add(part(whole)) }
    }

    fn own_exports(&mut self) -> ExprIx {
        self.add(Expr::Symbol(SymbolIx::MODULE))
    }

    fn generic_value(&mut self, value: Option<Node<'_>>, node: Node<'_>) -> ExprIx {
        let base = self.value(value);
        let arguments = self.types(node.items("type_arguments"));
        self.apply(base, arguments)
    }

    fn call_expression(&mut self, node: Node<'_>) -> ExprIx {
        let special = [
            Self::module_call,
            Self::assigned_prototype,
            Self::defined_properties,
            Self::created_object,
        ];
        if let Some(value) = special.into_iter().find_map(|walk| walk(self, node)) {
            return value;
        }
        self.note_inheritance(node);
        self.note_handlers(node);
        let callee = match node.field("function") {
            Some(keyword) if keyword.is("super") => {
                let base = self.super_value();
                let constructor = self.member(base, protocol::CONSTRUCTOR);
                self.refer(constructor, ReferenceKind::Value, keyword)
            }
            function => self.generic_value(function, node),
        };
        match node.field("arguments").filter(|list| list.is("template_string")) {
            Some(template) => self.call(callee, std::iter::once(template)),
            None => {
                let call = self.call(callee, node.items("arguments"));
                // `require("./routes")(app)` calls what the module exports, and names no function.
                if matches!(self.facts[callee], Expr::Module(_)) {
                    self.call_implicitly(call, node);
                }
                self.note_insertion(call, "Array");
                self.note_storing_call(call, "Array", "Map");
                self.note_passed_receiver(call);
                self.note_mixins(node, call);
                call
            }
        }
    }

    /// The grammar reads `a - b!.c` as `(a - b)!.c`, so the value is that of the last operand.
    fn non_null(&mut self, node: Node<'_>) -> ExprIx {
        let mut operand = node.first();
        while let Some(operation) =
            operand.filter(|inner| matches!(inner.kind(), "binary_expression" | "unary_expression"))
        {
            self.value(operation.field("left"));
            operand = operation.children().last();
        }
        self.value(operand)
    }

    fn cast(&mut self, node: Node<'_>) -> ExprIx {
        let (value, ty) = match node.child("type_arguments") {
            Some(brackets) => (node.children().last(), brackets.first()),
            None => (node.first(), node.children().nth(1)),
        };
        let declared = ty.filter(|ty| ty.text() != "const").map(|ty| self.instance(ty));
        let value = self.value_as(value, declared.unwrap_or(ExprIx::UNKNOWN));
        declared.filter(|_| !node.is("satisfies_expression")).unwrap_or(value)
    }

    fn subscript(&mut self, node: Node<'_>) -> ExprIx {
        let base = self.value(node.field("object"));
        let Some(index) = node.field("index") else { return ExprIx::UNKNOWN };
        if index.is("string") {
            return self.use_member(base, index.first(), ReferenceKind::Value);
        }
        if let Ok(position) = index.text().parse() {
            return self.project(base, Projection::Item(position));
        }
        self.value(index);
        let element = self.project(base, Projection::Index);
        if !is_dotted(index) {
            return element;
        }
        // A member with a computed key is named by its spelling: `list[Symbol.iterator]`.
        let member = self.member(base, &format!("[{}]", index.text()));
        self.add(Expr::Either([member, element].into()))
    }

    fn binary(&mut self, node: Node<'_>) -> ExprIx {
        let operator = node.field_text("operator");
        if let (Some(left), Some(right), "&&" | "||") =
            (node.field("left"), node.field("right"), operator)
        {
            self.assume((left, operator == "&&"), right.start()..right.end());
        }
        let sides = self.values(node.children());
        match operator {
            "&&" => sides.last().copied().unwrap_or(ExprIx::UNKNOWN),
            "||" | "??" => self.add(Expr::Either(sides)),
            "+" => self.add(Expr::Operation(sides)),
            "-" | "*" | "/" | "%" => self.literal(Literal::Double),
            _ => self.literal(Literal::Boolean),
        }
    }

    fn class_expression(&mut self, node: Node<'_>) -> Option<ExprIx> {
        let name = node.field("name");
        let declaration = Declaration::named(name.unwrap_or(node), node)?;
        let declaration = Declaration { name: name.map_or("<class>", Node::text), ..declaration };
        let symbol = self.define(SymbolKind::Class, declaration, node, ExprIx::UNKNOWN);
        Some(self.add(Expr::Symbol(symbol)))
    }

    /// `<Component … />` calls the component. A name in lower case is an HTML element. Its
    /// attributes are keywords that follow the call, and are none of its arguments.
    fn jsx(&mut self, node: Node<'_>) -> ExprIx {
        let is_component = |name: &Node<'_>| {
            name.is("member_expression") || name.text().starts_with(char::is_uppercase)
        };
        let component = node.field("name").filter(is_component).map(|name| {
            let component = self.generic_value(Some(name), node);
            self.call(component, std::iter::empty());
            component
        });
        for attribute in node.fields("attribute") {
            match (attribute.first(), attribute.children().nth(1)) {
                (Some(name), Some(given)) if attribute.is("jsx_attribute") => {
                    let is_code = given.is("jsx_expression");
                    let value = self.value(if is_code { given.first() } else { Some(given) });
                    self.keyword(name.text(), name, value);
                }
                _ => _ = self.value(attribute),
            }
        }
        let attributes = node.fields("attribute").filter(|it| it.is("jsx_attribute"));
        for (function, name) in attributes.filter_map(|it| component.zip(it.first())) {
            let props = self.add(Expr::ParameterOf { function, index: 0 });
            let slot = (self.position(name), self.declared_part(props, name.text()));
            self.facts.key_slots.push(slot);
        }
        ExprIx::UNKNOWN
    }
}
