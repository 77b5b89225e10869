//! Kotlin: types and type parameters. The built-in types are spelled as Java's.

use kg_model::ReferenceKind;
use kg_model::facts::{BindingIx, Expr, ExprIx, ParameterKind, protocol};

use super::{Kotlin, name_of, parts_of};
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

/// Each with its primitive, and the class that stands for it where it may be null.
const PRIMITIVES: &[(&str, &str, &str)] = &[
    ("Boolean", "boolean", "Boolean"),
    ("Byte", "byte", "Byte"),
    ("Char", "char", "Character"),
    ("Double", "double", "Double"),
    ("Float", "float", "Float"),
    ("Int", "int", "Integer"),
    ("Long", "long", "Long"),
    ("Short", "short", "Short"),
];

const MAPPED: &[(&str, &str)] = &[
    ("Any", "Object"),
    ("Array", "[]"),
    ("MutableCollection", "Collection"),
    ("MutableIterable", "Iterable"),
    ("MutableIterator", "Iterator"),
    ("MutableList", "List"),
    ("MutableListIterator", "ListIterator"),
    ("MutableMap", "Map"),
    ("MutableSet", "Set"),
    ("Unit", "void"),
];

impl Extractor<'_, Kotlin> {
    pub(super) fn type_of(&mut self, node: Node<'_>) -> ExprIx {
        self.value(node.child("type_modifiers"));
        let mut inner = node.children().filter(|&part| is_type(part));
        match node.kind() {
            "user_type" => self.user_type(node),
            "nullable_type" => {
                let inner = inner.next();
                match inner.and_then(|inner| self.primitive(inner.text())) {
                    Some((_, class)) => self.builtin(class, &[]),
                    None => self.ty(inner),
                }
            }
            "type_projection" if node.first().is_none() => self.builtin(protocol::WILDCARD, &[]),
            "non_nullable_type" | "parenthesized_type" | "type_projection" | "parameter" => {
                self.ty(inner.next())
            }
            "function_type" => self.function_type(node),
            _ => ExprIx::UNKNOWN,
        }
    }

    /// Binds the type parameters of a declaration, with the bounds of its `where` too.
    pub(super) fn generics(&mut self, node: Node<'_>) -> Vec<BindingIx> {
        let name = |parameter| Node::child(parameter, "identifier").map_or("", name_of);
        let parameters = || parts_of(node, "type_parameters");
        let generics = parameters().map(|parameter| self.bind_generic(name(parameter))).collect();
        for part in parameters().chain(parts_of(node, "type_constraints")) {
            let bounds = self.types(part.children().filter(|&bound| is_type(bound)));
            if let Some(generic) = self.bound_in(self.here.scope, name(part)) {
                self.constrain(generic, &bounds, None);
            }
        }
        generics
    }

    /// The list is parsed again if it was repaired as `<*>`.
    pub(super) fn type_arguments(&mut self, list: Node<'_>) -> Box<[ExprIx]> {
        let is_repaired = |first: Node<'_>| first.first().is_none() && list.text() != "<*>";
        if !self.state.in_reparsed_type
            && list.children().count() == 1
            && list.first().is_some_and(is_repaired)
        {
            let tree = list.tree.reparse("val v: T", list.start()..list.end(), "\n");
            let mut nodes = tree.iter().flat_map(|tree| tree.root().descendants());
            let list = nodes.find(|node| node.is("type_arguments"));
            self.state.in_reparsed_type = true;
            let arguments = self.types(list.into_iter().flat_map(Node::children));
            self.state.in_reparsed_type = false;
            return arguments;
        }
        self.types(list.children())
    }

    /// The primitive and the class that a name stands for.
    pub(super) fn primitive(&self, name: &str) -> Option<(&'static str, &'static str)> {
        let &(_, primitive, class) = PRIMITIVES.iter().find(|(known, ..)| *known == name)?;
        self.bound(name).is_none().then_some((primitive, class))
    }

    fn user_type(&mut self, node: Node<'_>) -> ExprIx {
        let (mut named, mut ty) = (None, ExprIx::UNKNOWN);
        for part in node.children() {
            if part.is("type_arguments") {
                let arguments = self.type_arguments(part);
                ty = self.apply(ty, arguments);
            } else if part.is("identifier") {
                let name = name_of(part);
                ty = match named {
                    None => self.mapped_type(name).unwrap_or_else(|| {
                        let ty = self.name_at(name, part.start());
                        self.refer(ty, ReferenceKind::Type, part)
                    }),
                    Some(object) => {
                        let name = if name == "MutableEntry" { "Entry" } else { name }.into();
                        let ty = self.add(Expr::Member { object, name, scope: None });
                        self.refer(ty, ReferenceKind::Type, part)
                    }
                };
                named = Some(ty);
            }
        }
        ty
    }

    fn mapped_type(&mut self, name: &str) -> Option<ExprIx> {
        if let Some((primitive, _)) = self.primitive(name) {
            return Some(self.builtin(primitive, &[]));
        }
        if let Some((element, _)) = name.strip_suffix("Array").and_then(|it| self.primitive(it)) {
            let element = self.builtin(element, &[]);
            return Some(self.builtin("[]", &[element]));
        }
        let (_, mapped) = MAPPED.iter().find(|(known, _)| *known == name)?;
        self.bound(name).is_none().then(|| self.builtin(mapped, &[]))
    }

    fn function_type(&mut self, node: Node<'_>) -> ExprIx {
        let (receiver, result) = types_around(node, node.child("function_type_parameters"));
        self.restoring(|this| {
            let callable = this.open_function();
            this.facts[callable].extends = receiver.map(|receiver| this.ty(receiver));
            for parameter in parts_of(node, "function_type_parameters") {
                let ty = this.ty(parameter);
                this.add_parameter("", Some(ty), ParameterKind::Required);
            }
            this.facts[callable].returns = Some(this.ty(result));
            this.add(Expr::Function(callable))
        })
    }
}

pub(super) fn is_type(node: Node<'_>) -> bool {
    node.kind().ends_with("_type")
}

pub(super) fn type_in(node: Node<'_>) -> Option<Node<'_>> {
    node.children().find(|&part| is_type(part))
}

/// The receiver's type, which stands before `middle`, and the type after it.
pub(super) fn types_around<'t>(
    node: Node<'t>,
    middle: Option<Node<'t>>,
) -> (Option<Node<'t>>, Option<Node<'t>>) {
    let middle = middle.map_or(0, Node::start);
    let types = || node.children().filter(|&part| is_type(part));
    (types().find(|ty| ty.start() < middle), types().find(|ty| ty.start() > middle))
}

/// A type's text without generic arguments, annotations or spaces.
pub(super) fn erased(ty: Node<'_>) -> String {
    const MAX_CHARACTERS: usize = 200;
    let (mut depth, mut previous) = (0usize, ' ');
    let start = ty.child("type_modifiers").map_or(0, |list| list.end() - ty.start());
    let text = ty.text().get(start as usize..).unwrap_or_default();
    let outside_brackets = text.chars().take(MAX_CHARACTERS).filter(|&character| {
        depth += usize::from(character == '<');
        let is_outside = depth == 0;
        depth = depth.saturating_sub(usize::from(character == '>' && previous != '-'));
        previous = character;
        is_outside && !character.is_whitespace()
    });
    outside_brackets.collect()
}
