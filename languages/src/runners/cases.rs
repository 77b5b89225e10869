//! A test file, read again. Whether a runner can select a test by its name depends on what stands
//! around it, such as its class, its decorators and the exact text of its title.

use kg_model::facts::{CallableIx, Expr, ExprIx};
use kg_model::{FileFacts, Flag, RepoPath, Symbol, SymbolIx};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Runners, SelectedTest};
use crate::{extract, language_of};

pub(crate) struct Parsed {
    pub source: String,
    pub facts: FileFacts,
    /// For each closure that is an argument, the call that takes it.
    calls: FxHashMap<CallableIx, ExprIx>,
}

/// How a test or a suite that is a closure was opened, as by `it.only("adds", …)`.
pub(crate) struct Title<'a> {
    pub callee: ExprIx,
    /// `None` unless the runner surely sees this very text.
    pub text: Option<&'a str>,
}

impl Runners<'_> {
    pub(crate) fn parse(&mut self, file: &RepoPath) -> Option<Parsed> {
        let source = self.text(file)?;
        let facts = extract(language_of(file)?, &source).ok()?;
        let mut calls = FxHashMap::default();
        for (call, expr) in facts.exprs.iter().enumerate() {
            let Expr::Call { arguments, .. } = expr else { continue };
            for &argument in arguments {
                if let Expr::Function(closure) = facts[argument] {
                    calls.insert(closure, ExprIx::new(call));
                }
            }
        }
        Some(Parsed { source, facts, calls })
    }

    /// What `name` makes of each selected case. `None` if the whole file has to run.
    pub(crate) fn name_cases(
        &mut self,
        test: &SelectedTest,
        name: impl FnMut(&Parsed, SymbolIx) -> Option<String>,
    ) -> Option<Vec<String>> {
        self.parse_for_cases(test)?.name_cases(test, name)
    }

    /// Saves the work where the whole file is selected.
    pub(crate) fn parse_for_cases(&mut self, test: &SelectedTest) -> Option<Parsed> {
        (!test.cases.is_empty() && !test.is_doctest).then(|| self.parse(test.file))?
    }
}

impl Parsed {
    /// What `name` makes of each selected case. `None` if the whole file has to run.
    pub fn name_cases(
        &self,
        test: &SelectedTest,
        mut name: impl FnMut(&Self, SymbolIx) -> Option<String>,
    ) -> Option<Vec<String>> {
        self.cases(test)?.into_iter().map(|case| name(self, case)).collect()
    }

    /// The selected cases that are inside no other, in the order of the text.
    pub fn cases(&self, test: &SelectedTest) -> Option<Vec<SymbolIx>> {
        let mut wanted =
            FxHashSet::from_iter(test.cases.iter().map(|it| (it.qualified_name, it.line)));
        let mut found = FxHashSet::default();
        let places =
            self.symbols().map(|(at, it)| (at, (it.qualified_name.as_str(), it.position.line)));
        let places = Vec::from_iter(places.filter(|(_, place)| wanted.contains(place)));
        for (at, place) in &places {
            wanted.remove(place);
            found.insert(*at);
        }
        let outermost = places.iter().map(|it| it.0);
        let outermost =
            Vec::from_iter(outermost.filter(|&at| !self.around(at).any(|it| found.contains(&it))));
        let stands_for_tests = |&at: &SymbolIx| {
            let symbol = &self.facts[at];
            symbol.flags.has(Flag::TestCase) || symbol.kind.is_type() || self.title(at).is_some()
        };
        let is_sound = wanted.is_empty() && self.facts.problems.is_empty();
        (is_sound && !outermost.is_empty() && outermost.iter().all(stands_for_tests))
            .then_some(outermost)
    }

    /// Without the module.
    pub fn symbols(&self) -> impl Iterator<Item = (SymbolIx, &Symbol)> {
        self.facts.symbols.iter().enumerate().skip(1).map(|(at, it)| (SymbolIx::new(at), it))
    }

    /// The symbols that hold `at`, innermost first, without the module.
    pub fn around(&self, at: SymbolIx) -> impl Iterator<Item = SymbolIx> {
        let parents = std::iter::successors(self.facts[at].parent, |&it| self.facts[it].parent);
        parents.filter(|&it| it != SymbolIx::MODULE)
    }

    /// `at` and the symbols that hold it, outermost first.
    pub fn path(&self, at: SymbolIx) -> Vec<SymbolIx> {
        let mut path = Vec::from_iter(std::iter::once(at).chain(self.around(at)));
        path.reverse();
        path
    }

    pub fn joined_path(&self, at: SymbolIx, separator: &str) -> String {
        Vec::from_iter(self.path(at).iter().map(|&it| self.facts[it].name.as_str())).join(separator)
    }

    pub fn base_names(&self, class: SymbolIx) -> impl Iterator<Item = &str> {
        self.facts[class].bases.iter().map(|it| self.facts.last_name(it.ty).unwrap_or_default())
    }

    /// Whether a class of this file inherits from `class`, and so has its tests under another name.
    pub fn is_extended(&self, class: SymbolIx) -> bool {
        let name = self.facts[class].name.as_str();
        self.symbols().any(|(at, _)| at != class && self.base_names(at).any(|it| it == name))
    }

    /// `None` for a symbol that is no closure given to a call.
    pub fn title(&self, at: SymbolIx) -> Option<Title<'_>> {
        let call = *self.calls.get(self.facts[at].callables.last()?)?;
        let Expr::Call { callee, arguments, .. } = &self.facts[call] else { return None };
        let text = match &self.facts[*arguments.first()?] {
            Expr::Text { text, .. } => Some(text.as_str()),
            _ => None,
        };
        // Runners trim titles, kg keeps escapes as they are written, and it masks what looks like a secret.
        let is_exact = |text: &&str| {
            !text.is_empty()
                && text.trim() == *text
                && !text.contains(|it: char| it == '\\' || it.is_control())
                && !["REDACTED", "XXX"].iter().any(|mask| text.contains(mask))
        };
        Some(Title { callee: *callee, text: text.filter(is_exact) })
    }
}

/// A regular expression that matches `text`, in JavaScript, Ruby, PHP and Go alike.
pub(crate) fn escaped(text: &str) -> String {
    let marked =
        text.chars().flat_map(|it| [r"\^$.*+?()[]{}|/".contains(it).then_some('\\'), Some(it)]);
    marked.flatten().collect()
}

pub(crate) fn is_identifier(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || it == '_')
}
