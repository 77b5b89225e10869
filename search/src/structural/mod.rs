//! Finds and rewrites code by its syntax, with ast-grep's patterns.

mod pattern;
mod rewrite;

use std::collections::{BTreeMap, BTreeSet};

use ast_grep_core::matcher::PatternNode;
use kg_model::Language;

use self::pattern::{Compiled, Grammar, Tree};
use self::rewrite::Template;
pub use self::rewrite::{Obstacle, Rewritten};

#[derive(Debug, thiserror::Error)]
pub enum BadPattern {
    #[error("the pattern is not one whole expression, statement or declaration in {0}")]
    NotCode(String),
    #[error("the pattern is only a hole, which would match everything")]
    OnlyAHole,
    #[error("the rewrite uses {0}, which the pattern does not capture")]
    Uncaptured(String),
    #[error("the rewrite uses {used}, but the pattern calls that hole {meant}")]
    Misspelt { used: String, meant: String },
    #[error("the rewrite does not have {0} as often as the pattern, so they cannot be paired")]
    Unpaired(String),
}

/// One pattern, for each language that it is code in.
pub struct Structure {
    patterns: BTreeMap<Language, Compiled>,
    /// Empty without a rewrite.
    templates: BTreeMap<Language, Template>,
}

#[derive(Debug)]
pub struct Match {
    pub start_line: u32,
    pub end_line: u32,
    pub col: u32,
    pub text: String,
    /// What each named hole stands for.
    pub captures: BTreeMap<String, String>,
}

impl Structure {
    pub fn can_search(language: Language) -> bool {
        !kg_languages::places_for_code(language).is_empty()
    }

    pub fn new(
        source: &str,
        rewrite: Option<&str>,
        languages: &BTreeSet<Language>,
    ) -> Result<Self, BadPattern> {
        let source = &source.replace("\r\n", "\n");
        let compile = |&language: &Language| Some((language, pattern::compile(source, language)?));
        let patterns: BTreeMap<_, _> = languages.iter().filter_map(compile).collect();
        let Some(first) = patterns.values().next() else {
            let names = BTreeSet::from_iter(languages.iter().map(|language| language.name()));
            return Err(BadPattern::NotCode(Vec::from_iter(names).join(" or ")));
        };
        if matches!(first.pattern.node, PatternNode::MetaVar { .. }) {
            return Err(BadPattern::OnlyAHole);
        }
        let mut templates = BTreeMap::new();
        if let Some(rewrite) = rewrite {
            for &language in patterns.keys() {
                templates.insert(language, Template::new(source, rewrite, language)?);
            }
        }
        Ok(Self { patterns, templates })
    }

    pub fn is_code_in(&self, language: Language) -> bool {
        self.patterns.contains_key(&language)
    }

    /// A quick filter: if it returns `false`, the text certainly has no match.
    pub fn may_match(&self, language: Language, text: &str) -> bool {
        self.patterns
            .get(&language)
            .is_some_and(|it| it.pattern.fixed_string().lines().all(|line| text.contains(line)))
    }

    pub fn find(&self, language: Language, text: &str) -> Vec<Match> {
        let Some((Compiled { pattern, .. }, tree)) = self.parse(language, text) else {
            return Vec::new();
        };
        let root = tree.root();
        let matches = root.find_all(pattern).map(|found| {
            let capture = |name: &str| {
                let bytes = found.get_env().get_var_bytes(&meta_variable(name, found.get_env()));
                (name.to_owned(), String::from_utf8_lossy(bytes.unwrap_or_default()).into_owned())
            };
            Match {
                start_line: found.start_pos().line() as u32 + 1,
                end_line: found.end_pos().line() as u32 + 1,
                col: found.start_pos().column(&found) as u32 + 1,
                text: found.text().into_owned(),
                captures: pattern.defined_vars().into_iter().map(capture).collect(),
            }
        });
        matches.collect()
    }

    /// `saved` is a file's text as it was saved, with its own line ends and any byte order mark.
    /// `None` if nothing in it matches.
    pub fn rewrite(&self, language: Language, saved: &str) -> Option<Rewritten> {
        let source = rewrite::Source::new(saved);
        let (compiled, tree) = self.parse(language, &source.text)?;
        rewrite::run(compiled, self.templates.get(&language)?, &source, &tree)
    }

    fn parse(&self, language: Language, text: &str) -> Option<(&Compiled, Tree)> {
        let compiled = self.patterns.get(&language).filter(|_| self.may_match(language, text))?;
        Some((compiled, Tree::try_new(text, Grammar(language)).ok()?))
    }
}

fn meta_variable<D: ast_grep_core::Doc>(
    name: &str,
    captured: &ast_grep_core::meta_var::MetaVarEnv<D>,
) -> ast_grep_core::meta_var::MetaVariable {
    use ast_grep_core::meta_var::MetaVariable::{Capture, MultiCapture};
    match captured.get_match(name) {
        Some(_) => Capture(name.to_owned(), true),
        None => MultiCapture(name.to_owned()),
    }
}
