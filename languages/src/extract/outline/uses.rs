//! The captures that use names: calls, references and imports.

use kg_model::facts::{BaseKind, Expr, ExprIx, Meaning, Reference, Usage};
use kg_model::{Name, ReferenceKind, SymbolIx};

use super::query::Mark;
use super::sweep::Outliner;
use crate::extract::tree::Node;

const MAX_PATH_BYTES: usize = 300;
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
        let expr = if let Some(module) = mark.get("module") {
            let module = match path_in(module.text()) {
                Some(path) => self.add(Expr::Namespace(self.whole_path(path))),
                // An atom names a module of Erlang's.
                None if module.text().starts_with(':') => self.builtin("?", &[]),
                None => self.opaque(),
            };
            self.member(module, node.text())
        } else if let Some(receiver) = mark.get("receiver") {
            let receiver = self.receiver(receiver);
            self.member(receiver, node.text())
        } else if mark.is("addressed") {
            let parts: Vec<_> = mark.all(mark.role).map(Node::text).collect();
            self.name_at(&parts.join("."), node.start())
        } else if is_type {
            self.path(type_in(node.text())?, node)
        } else {
            self.name(node)
        };
        match mark.role {
            "base" => self.add_base(expr, BaseKind::Inherits, node),
            "call" if !node.text().is_empty() => {
                let written = mark.get("arguments").into_iter().flat_map(Node::children);
                let count = written.take(MAX_ARGUMENTS).count() + usize::from(mark.is("piped"));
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

    pub(super) fn import_file(&mut self, mark: &Mark<'_>) -> Option<()> {
        let text = Some(mark.node.text()).filter(|it| it.len() <= MAX_PATH_BYTES)?;
        let source = self.add(Expr::Module(unquoted(text).into()));
        let deferred = self.facts[self.here.symbol].kind.is_function();
        self.import(source, mark.node, mark.is("type_only"), deferred);
        if let Some(alias) = mark.get("alias") {
            let target = mark.get("name").map_or(source, |name| self.member(source, name.text()));
            let from = if mark.is("ordered") { mark.node.end() } else { 0 };
            let meaning = Meaning::Alias { target, reexported: false };
            self.bind_in(self.here.scope, alias.text(), from, meaning);
        } else if mark.is("all") {
            self.restoring(|this| {
                this.here.scope = this.facts.exports;
                this.glob(source, mark.node, mark.is("exported"));
            });
        }
        Some(())
    }

    /// Reads `a.b`, `a.b as c`, `a.*` and `a.{b, c => d, _}`, and lists of them.
    pub(super) fn use_paths(&mut self, mark: &Mark<'_>) {
        let text = mark.node.text();
        let text = text.strip_prefix("import ").unwrap_or(text);
        let mut prefix = "";
        for item in text.split(',') {
            let item = match item.split_once('{') {
                Some((before, first)) => {
                    prefix = before.trim().trim_end_matches('.');
                    first
                }
                None => item,
            };
            let mut words = item.split([' ', '\n', '}', '=', '>']).filter(|it| !it.is_empty());
            if let Some(first) = words.next().filter(|_| prefix.len() <= MAX_PATH_BYTES) {
                let alias = mark.get("alias").map(Node::text).or(words.next_back());
                self.use_path(&joined(prefix, first), alias, mark);
            }
            if item.contains('}') {
                prefix = "";
            }
        }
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
    fn as_value(&mut self, expr: ExprIx) -> ExprIx {
        self.add(Expr::First([expr].into()))
    }

    fn use_path(&mut self, written: &str, alias: Option<&str>, mark: &Mark<'_>) -> Option<()> {
        let (parent, last) = written.rsplit_once('.').unwrap_or(("", written));
        let is_wildcard = matches!(last, "_" | "*" | "given");
        let path = path_in(if is_wildcard { parent } else { written })?;
        let target = if mark.is("modules") {
            let symbol = self.module_symbol(path, mark.node, false);
            self.refer(symbol, ReferenceKind::Import, mark.node);
            self.add(Expr::Namespace(self.whole_path(path)))
        } else {
            let mut names = path.split('.');
            let first = self.name_at(names.next()?, mark.node.start());
            let source = names.fold(first, |parent, name| self.member(parent, name));
            self.import(source, mark.node, false, self.here.symbol != SymbolIx::MODULE);
            self.path(path, mark.node)
        };
        if is_wildcard || mark.is("all") {
            let source = self.as_value(target);
            self.glob(source, mark.node, false);
        } else if alias.unwrap_or(last) != path {
            self.bind(alias.unwrap_or(last), Meaning::Alias { target, reexported: false });
        }
        Some(())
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
    fn module_symbol(&mut self, written: &str, at: Node<'_>, deferred: bool) -> ExprIx {
        let path = self.whole_path(written);
        let root = self.add(Expr::Namespace(Name::default()));
        let symbol = self.member(root, &path);
        if self.state.imported_modules.insert(path) {
            self.import(symbol, at, false, deferred);
        }
        symbol
    }

    fn whole_path(&self, written: &str) -> Name {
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
    path_in(text.split(['[', '<', '?']).next()?)
}

pub(crate) fn joined(parent: &str, name: &str) -> Name {
    let dot = if parent.is_empty() || name.is_empty() { "" } else { "." };
    compact_str::format_compact!("{parent}{dot}{name}")
}

pub(crate) fn unquoted(text: &str) -> &str {
    let mut inner =
        ['"', '\''].into_iter().filter_map(|it| text.strip_prefix(it)?.strip_suffix(it));
    inner.next().unwrap_or(text)
}
