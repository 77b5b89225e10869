//! The captures that import files, modules and names.

use kg_model::facts::{Expr, ExprIx, Meaning, ScopeIx};
use kg_model::{Name, ReferenceKind, SymbolIx};

use super::names::dotted;
use super::query::Mark;
use super::sweep::Outliner;
use super::uses::{MAX_PATH_BYTES, joined, path_in, unquoted};
use crate::extract::tree::Node;

impl Outliner<'_> {
    pub(super) fn import_file(&mut self, mark: &Mark<'_>) -> Option<()> {
        let text = Some(mark.node.text()).filter(|it| it.len() <= MAX_PATH_BYTES)?;
        let source = self.add(Expr::Module(unquoted(text).into()));
        let deferred = self.facts[self.here.symbol].kind.is_function();
        self.import(source, mark.node, mark.is("type_only"), deferred);
        if let Some(alias) = mark.get("alias") {
            let target = mark.get("name").map_or(source, |name| self.member(source, name.text()));
            let from = if mark.is("ordered") { mark.node.end() } else { 0 };
            let meaning = Meaning::Alias { target, reexported: mark.is("exported") };
            // In Haskell, a module's alias and a type may have the same name.
            let dot = if mark.is("qualifier") { "." } else { "" };
            self.bind_in(self.here.scope, &[alias.text(), dot].concat(), from, meaning);
        } else if let Some(names) = mark.get("names") {
            self.alias_members(dotted(text), names, self.here.scope);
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
        let text = text.strip_prefix("import ").unwrap_or(text).trim_end_matches(';');
        let text = text.strip_prefix("static ").unwrap_or(text);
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

    /// The module that a `@file` names, by a `qualifier` or as an import would. Naming it imports it.
    pub(super) fn named_file(&mut self, node: Node<'_>) -> ExprIx {
        let written = node.text().trim_end_matches('.');
        let qualifier = format!("{written}.");
        if self.bound(&qualifier).is_some() {
            return self.name_at(&qualifier, node.start());
        }
        let source = self.add(Expr::Module(unquoted(written).into()));
        if self.state.imported_modules.insert(written.into()) {
            self.import(source, node, false, true);
        }
        source
    }

    /// Gives `scope` an alias for each word of `names`, to that member of the namespace.
    pub(super) fn alias_members(&mut self, namespace: Name, names: Node<'_>, scope: ScopeIx) {
        let namespace = self.add(Expr::Namespace(namespace));
        for name in names.text().split_whitespace().filter_map(path_in) {
            let target = self.member(namespace, name);
            self.bind_in(scope, name, 0, Meaning::Alias { target, reexported: false });
        }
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
            self.glob(source, mark.node, mark.is("exported"));
        } else if alias.unwrap_or(last) != path {
            let from = if mark.is("ordered") { mark.node.end() } else { 0 };
            let meaning = Meaning::Alias { target, reexported: mark.is("exported") };
            self.bind_in(self.here.scope, alias.unwrap_or(last), from, meaning);
        }
        Some(())
    }
}
