//! Swift: expressions.

use kg_model::ReferenceKind;
use kg_model::facts::{Expr, ExprIx, Literal, Projection, protocol};

use super::types::{is_type, type_in};
use super::{Swift, unquoted};
use crate::extract::extractor::{Extractor, Walk};
use crate::extract::tree::Node;

impl Walk for Extractor<'_, Swift> {
    fn visit(&mut self, node: Node<'_>) -> ExprIx {
        self.visit_as(node, ExprIx::UNKNOWN)
    }

    fn visit_as(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx {
        match node.kind() {
            "simple_identifier" => self.identifier(node),
            "self_expression" => self.here.this,
            "super_expression" => self.super_value(),
            "directly_assignable_expression" => self.value(node.first()),
            "prefix_expression" if is_implicit_member(node) => {
                let owner = self.add(Expr::TypeOf(expected));
                self.select(owner, node.field("target"))
            }
            _ if is_suffixed(node) || is_operation(node) => self.chain(node, expected),
            "constructor_expression" => {
                let class = self.ty(node.field("constructed_type"));
                self.construct(class, arguments(node.child("constructor_suffix")))
            }
            "value_argument" => {
                let value = self.value_as(node.field("value"), expected);
                // Its type follows from the overload, so it cannot help to choose one.
                let is_implied = node.field("value").is_some_and(takes_expected_type);
                let value = if is_implied { ExprIx::UNKNOWN } else { value };
                self.labelled(node.field("name").map(unquoted), value)
            }
            "lambda_literal" => {
                let closure = self.closure(node, expected);
                self.labelled(trailing_label(node), closure)
            }
            "assignment" => {
                let target = self.value(node.field("target"));
                self.reclassify(target, ReferenceKind::Write);
                self.value_as(node.field("result"), target);
                ExprIx::UNKNOWN
            }
            "as_expression" => {
                let value = self.instance(type_in(node));
                self.value_as(node.field("expr"), value);
                value
            }
            "check_expression" => {
                self.walk_children(node);
                self.literal(Literal::Boolean)
            }
            "ternary_expression" => {
                self.value(node.field("condition"));
                let branches =
                    ["if_true", "if_false"].map(|it| self.value_as(node.field(it), expected));
                self.add(Expr::Either(branches.into()))
            }
            "tuple_expression" => match node.fields("value").collect::<Vec<_>>()[..] {
                [only] => self.value_as(only, expected),
                ref items => {
                    let items = self.values(items.iter().copied());
                    self.add(Expr::Tuple(items))
                }
            },
            "array_literal" => self.array(node, expected),
            "dictionary_literal" => {
                self.walk_children(node);
                self.builtin_instance("Dictionary", &[])
            }
            "key_path_expression" => match node.child("type_identifier") {
                Some(root) => {
                    let ty = self.use_name(root, ReferenceKind::Type);
                    self.add(Expr::Instance(ty))
                }
                None => ExprIx::UNKNOWN,
            },
            "macro_invocation" => {
                self.values(arguments(node.child("call_suffix")));
                ExprIx::UNKNOWN
            }
            _ if is_type(node) => {
                let instance = self.instance(node);
                self.add(Expr::TypeOf(instance))
            }
            _ => {
                self.statement(node);
                literal_of(node).map_or(ExprIx::UNKNOWN, |literal| self.literal(literal))
            }
        }
    }

    fn is_contextual(node: Node<'_>) -> bool {
        let value = if node.is("value_argument") { node.field("value") } else { Some(node) };
        value.is_some_and(|value| value.is("lambda_literal") || takes_expected_type(value))
    }

    fn visit_type(&mut self, node: Node<'_>) -> ExprIx {
        self.type_of(node)
    }
}

impl Extractor<'_, Swift> {
    fn identifier(&mut self, node: Node<'_>) -> ExprIx {
        let name = unquoted(node);
        // `$name` is what the wrapper of the property `name` projects.
        let wrapped = name.strip_prefix('$');
        match (name, wrapped.and_then(|digits| digits.parse().ok())) {
            (_, Some(index)) => self.parameter_of(self.state.closure, index),
            ("_" | "defer", _) => ExprIx::UNKNOWN,
            ("self", _) => self.here.this,
            ("Self", _) => self.add(Expr::TypeOf(self.here.this)),
            _ => {
                let value = self.name_at(wrapped.unwrap_or(name), node.start());
                self.refer(value, ReferenceKind::Value, node);
                if wrapped.is_some() { ExprIx::UNKNOWN } else { value }
            }
        }
    }

    /// Suffixes and operators. The grammar reads `a + b.c()` as a call of `a + b.c`, so each
    /// suffix is moved to the last operand before it.
    fn chain(&mut self, mut node: Node<'_>, mut expected: ExprIx) -> ExprIx {
        let (mut suffixed, mut operations) = (Vec::new(), Vec::new());
        let is_key_path = node.text().starts_with('\\');
        loop {
            let next = if is_suffixed(node) {
                suffixed.push(node);
                node.first()
            } else if is_operation(node) {
                let last = node.children().last();
                let first = node.first().filter(|&first| Some(first) != last);
                let left = first.map(|first| self.value_as(first, expected));
                let is_wrapper = matches!(node.kind(), "try_expression" | "await_expression");
                if !is_wrapper {
                    expected = left.unwrap_or(expected);
                    operations.push((node, left));
                }
                last
            } else {
                break;
            };
            let Some(next) = next else { return ExprIx::UNKNOWN };
            node = next;
        }
        let mut value = self.value_as(node, expected);
        for &whole in suffixed.iter().rev() {
            value = self.suffix(value, whole);
        }
        for (operation, left) in operations.into_iter().rev() {
            value = self.operate(operation, left, value);
        }
        if is_key_path { ExprIx::UNKNOWN } else { value }
    }

    fn suffix(&mut self, value: ExprIx, whole: Node<'_>) -> ExprIx {
        if whole.is("navigation_expression") {
            return self.select(value, whole.field("suffix").and_then(|it| it.field("suffix")));
        }
        let Some(suffix) = whole.child("call_suffix") else { return value };
        let first = arguments(Some(suffix)).next();
        if suffix.text().starts_with('[') {
            self.values(arguments(Some(suffix)));
            let is_slice =
                first.and_then(Node::first).is_some_and(|it| it.kind().contains("range"));
            return if is_slice { value } else { self.project(value, Projection::Index) };
        }
        // `name(label:)` names a function without calling it.
        if first.is_some_and(|first| first.field("reference_specifier").is_some()) {
            return value;
        }
        match (&self.facts[value], self.facts.spelled_name(value)) {
            (Expr::Collection { .. }, _) => {
                self.values(arguments(Some(suffix)));
                let class = self.project(value, Projection::Element);
                let element = self.add(Expr::Instance(class));
                self.collection("Array", &[element])
            }
            (Expr::Name { .. }, Some("type")) if suffix.text().starts_with("(of:") => {
                let instance = self.value(first);
                self.add(Expr::TypeOf(instance))
            }
            (_, Some(name)) if name.trim_start_matches('_').starts_with(char::is_uppercase) => {
                self.construct(value, arguments(Some(suffix)))
            }
            _ => self.call(value, arguments(Some(suffix))),
        }
    }

    /// `object.name`
    fn select(&mut self, object: ExprIx, name: Option<Node<'_>>) -> ExprIx {
        let Some(name) = name else { return ExprIx::UNKNOWN };
        let selected = match (name.text(), &self.facts[object]) {
            ("self", _) => return object,
            ("init", Expr::This(_) | Expr::Super(_)) => self.member(object, protocol::CONSTRUCTOR),
            ("init", Expr::TypeOf(_)) => self.add(Expr::First([object].into())),
            ("init", _) => return object,
            _ => self.member(object, unquoted(name)),
        };
        self.refer(selected, ReferenceKind::Value, name)
    }

    fn operate(&mut self, operation: Node<'_>, left: Option<ExprIx>, right: ExprIx) -> ExprIx {
        match (operation.kind(), left) {
            ("nil_coalescing_expression", Some(left)) => {
                self.add(Expr::First([left, right].into()))
            }
            ("additive_expression" | "multiplicative_expression", Some(left)) => {
                self.add(Expr::Operation([left, right].into()))
            }
            ("range_expression", _) => self.collection("Range", &[right]),
            ("prefix_expression", _) if operation.text().starts_with(['-', '&', '!']) => right,
            ("equality_expression" | "conjunction_expression" | "disjunction_expression", _) => {
                self.literal(Literal::Boolean)
            }
            _ => ExprIx::UNKNOWN,
        }
    }

    fn array(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx {
        let mut element = ExprIx::UNKNOWN;
        if expected != ExprIx::UNKNOWN {
            // An option set is written like an array of its own type.
            let held = self.project(expected, Projection::Element);
            element = self.add(Expr::First([held, expected].into()));
        }
        let items: Vec<_> = node.children().map(|item| self.value_as(item, element)).collect();
        self.collection("Array", &items)
    }

    fn labelled(&mut self, label: Option<&str>, value: ExprIx) -> ExprIx {
        // No framework asks where a label stands.
        let position = kg_model::Position::START;
        label.map_or(value, |name| self.add(Expr::Keyword { name: name.into(), value, position }))
    }
}

/// Those in the brackets, then the closures after them.
fn arguments(suffix: Option<Node<'_>>) -> impl Iterator<Item = Node<'_>> {
    let listed = suffix.and_then(|suffix| suffix.child("value_arguments"));
    let trailing = suffix.into_iter().flat_map(Node::children).filter(|it| it.is("lambda_literal"));
    listed.into_iter().flat_map(Node::children).chain(trailing)
}

fn trailing_label(closure: Node<'_>) -> Option<&str> {
    closure.parent().filter(|parent| parent.kind().ends_with("_suffix"))?;
    let before = closure.preceding().find(|it| !it.kind().is_empty() && !it.is_comment());
    Some(before.filter(|it| it.is("simple_identifier")).map_or(protocol::TRAILING, unquoted))
}

fn is_suffixed(node: Node<'_>) -> bool {
    matches!(node.kind(), "call_expression" | "navigation_expression" | "postfix_expression")
}

fn is_operation(node: Node<'_>) -> bool {
    match node.kind() {
        "prefix_expression" => !is_implicit_member(node),
        "additive_expression"
        | "multiplicative_expression"
        | "comparison_expression"
        | "equality_expression"
        | "conjunction_expression"
        | "disjunction_expression"
        | "nil_coalescing_expression"
        | "range_expression"
        | "open_start_range_expression"
        | "infix_expression"
        | "bitwise_operation"
        | "try_expression"
        | "await_expression" => true,
        _ => false,
    }
}

fn is_implicit_member(prefixed: Node<'_>) -> bool {
    prefixed.field_text("operation") == "."
}

/// Whether it starts with a member of a type that it does not name, as `[.left, .right]` does.
fn takes_expected_type(node: Node<'_>) -> bool {
    let is_dotted = |node: Node<'_>| node.text().starts_with('.') && !node.text().starts_with("..");
    match node.kind() {
        "array_literal" | "ternary_expression" | "nil_coalescing_expression" => {
            node.children().any(is_dotted)
        }
        _ => is_dotted(node),
    }
}

fn literal_of(node: Node<'_>) -> Option<Literal> {
    Some(match node.kind() {
        "integer_literal" | "hex_literal" | "oct_literal" | "bin_literal" => Literal::Integer,
        "real_literal" => Literal::Double,
        "boolean_literal" => Literal::Boolean,
        "nil_literal" => Literal::Null,
        kind if kind.ends_with("string_literal") => Literal::String,
        _ => return None,
    })
}
