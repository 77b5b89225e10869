//! The captures that use names: calls and references.

use kg_model::facts::{BaseKind, Expr, ExprIx, Meaning, Reference, Usage};
use kg_model::{Name, ReferenceKind};

use super::names;
use super::query::Mark;
use super::sweep::Outliner;
use crate::extract::tree::Node;

pub(super) const MAX_PATH_BYTES: usize = 300;
const MAX_ARGUMENTS: usize = 32;
/// How Elixir spells the module that code is in.
const OWN_MODULE: &str = "__MODULE__";

impl Outliner<'_> {
    pub(super) fn site(&mut self, mark: &Mark<'_>) -> Option<()> {
        let node = mark.node;
        if mark.role == "reference.module" {
            let module = self.module_symbol(path_in(node.text())?, node, true);
            self.refer(module, ReferenceKind::Type, node);
            return Some(());
        }
        let is_type = matches!(mark.role, "reference.type" | "base");
        let name = names::in_space(names::used(node, mark), mark);
        let expr = if let Some(file) = mark.get("file") {
            let module = self.named_file(file);
            self.member(module, &name)
        } else if mark.is("own_module") {
            let module = self.add(Expr::Namespace(self.namespace().into()));
            self.member(module, &name)
        } else if let Some((path, last)) = name.rsplit_once("::").filter(|_| mark.is("absolute")) {
            let module = self.add(Expr::Namespace(names::dotted(path)));
            self.member(module, last)
        } else if let Some(module) = mark.get("module") {
            let module = match path_in(&names::dotted(module.text())) {
                Some(path) => self.add(Expr::Namespace(self.whole_path(path))),
                // An atom names a module of Erlang's.
                None if module.text().starts_with(':') => self.builtin("?", &[]),
                None => self.opaque(),
            };
            self.member(module, &name)
        } else if let Some(receiver) = mark.get("receiver") {
            let object = self.receiver(receiver);
            if mark.is("imports") && self.state.imported_modules.insert(receiver.text().into()) {
                self.import(object, receiver, false, true);
            }
            self.member(object, &name)
        } else if mark.is("addressed") {
            let parts: Vec<_> = mark.all(mark.role).map(Node::text).collect();
            self.name_at(&parts.join("."), node.start())
        } else if is_type {
            self.path(type_in(node.text())?, node)
        } else {
            let arity =
                if mark.is("by_arity") { format!("/{}", arity(mark)) } else { String::new() };
            self.name_at(&[name.as_str(), &arity].concat(), node.start())
        };
        match mark.role {
            "base" => self.add_base(expr, BaseKind::Inherits, node),
            "call" if !node.text().is_empty() => {
                let count = arity(mark).min(MAX_ARGUMENTS) + usize::from(mark.is("piped"));
                let arguments = vec![ExprIx::UNKNOWN; count].into();
                let expr =
                    self.add(Expr::Call { callee: expr, arguments, expected: ExprIx::UNKNOWN });
                let (from, position) = (self.here.symbol, self.position(node));
                self.facts.references.push(Reference { expr, usage: Usage::Call, from, position });
            }
            _ if mark.is("new") => _ = self.refer(expr, ReferenceKind::Instantiate, node),
            _ if is_type => _ = self.refer(expr, ReferenceKind::Type, node),
            _ => _ = self.refer(expr, ReferenceKind::Value, node),
        }
        Some(())
    }

    /// A dotted path that starts with a name in scope, or with a dot at the root.
    pub(super) fn path(&mut self, path: &str, at: Node<'_>) -> ExprIx {
        let mut names = path.split('.');
        let mut expr = match names.next().unwrap_or_default() {
            "" | "_root_" => self.add(Expr::Namespace(Name::default())),
            "this" => self.here.this,
            "super" => self.super_value(),
            first => self.name_at(first, at.start()),
        };
        for name in names {
            let object = self.as_value(expr);
            expr = self.member(object, name);
        }
        expr
    }

    /// Where a type and an object share a name, a path goes through the object.
    pub(super) fn as_value(&mut self, expr: ExprIx) -> ExprIx {
        self.add(Expr::First([expr].into()))
    }

    fn receiver(&mut self, node: Node<'_>) -> ExprIx {
        let is_untyped = |path: &&str| {
            let first = self.bound(path.split('.').next().unwrap_or_default());
            first.is_some_and(|it| self.facts[it].meaning == Meaning::Local(ExprIx::UNKNOWN))
        };
        match path_in(node.text()).filter(|path| !is_untyped(path)) {
            Some(path) => self.path(path, node),
            None => self.opaque(),
        }
    }

    /// The symbol of a module, which is bound at the root under its whole path. Naming it imports it.
    pub(super) fn module_symbol(&mut self, written: &str, at: Node<'_>, deferred: bool) -> ExprIx {
        let path = self.whole_path(written);
        let root = self.add(Expr::Namespace(Name::default()));
        let symbol = self.member(root, &path);
        if self.state.imported_modules.insert(path) {
            self.import(symbol, at, false, deferred);
        }
        symbol
    }

    pub(super) fn whole_path(&self, written: &str) -> Name {
        let (first, rest) = written.split_once('.').unwrap_or((written, ""));
        let aliased = self.bound(first).and_then(|it| match self.facts[it].meaning {
            Meaning::Alias { target, .. } => Some(&self.facts[target]),
            _ => None,
        });
        match aliased {
            _ if first == OWN_MODULE => joined(self.namespace(), rest),
            Some(Expr::Namespace(path)) if path.len() <= MAX_PATH_BYTES => joined(path, rest),
            _ => written.into(),
        }
    }
}

/// `text`, if it is only names and dots.
pub(crate) fn path_in(text: &str) -> Option<&str> {
    let is_path = (1..=MAX_PATH_BYTES).contains(&text.len())
        && text.chars().all(|it| it.is_alphanumeric() || matches!(it, '_' | '.' | '$'))
        && !text.starts_with(|it: char| it.is_ascii_digit())
        && !text.contains("..");
    is_path.then_some(text)
}

/// The path of a type, without its arguments. A function type has none.
pub(crate) fn type_in(text: &str) -> Option<&str> {
    let text = Some(text).filter(|it| it.len() <= MAX_PATH_BYTES && !it.contains(['(', '=']))?;
    // Zig's `?*const Cart` has the members of `Cart`.
    let text = text.trim_start_matches(['?', '*']).trim_start_matches("const ");
    path_in(text.split(['[', '<', '?']).next()?)
}

pub(crate) fn joined(parent: &str, name: &str) -> Name {
    let dot = if parent.is_empty() || name.is_empty() { "" } else { "." };
    ecow::eco_format!("{parent}{dot}{name}")
}

pub(crate) fn unquoted(text: &str) -> &str {
    let mut inner =
        ['"', '\''].into_iter().filter_map(|it| text.strip_prefix(it)?.strip_suffix(it));
    inner.next().unwrap_or(text)
}

fn arity(mark: &Mark<'_>) -> usize {
    let written = mark.get("arity").and_then(|it| it.text().parse().ok());
    written.unwrap_or_else(|| mark.items("arguments").count())
}
