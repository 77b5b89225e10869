//! Finds and rewrites code by its syntax, with ast-grep's patterns.

mod pattern;

use std::collections::{BTreeMap, BTreeSet};

use ast_grep_core::Pattern;
use ast_grep_core::matcher::PatternNode;
use ast_grep_core::replacer::TemplateFix;
use kg_model::Language;

use self::pattern::{Grammar, Tree};

const DIFF_CONTEXT_LINES: usize = 2;

#[derive(Debug, thiserror::Error)]
pub enum BadPattern {
    #[error("the pattern is not one whole expression, statement or declaration in {0}")]
    NotCode(String),
    #[error("the pattern is only a hole, which would match everything")]
    OnlyAHole,
    #[error("the rewrite uses ${0}, which the pattern does not capture")]
    Uncaptured(String),
}

/// One pattern, for each language that it is code in.
pub struct Structure {
    patterns: BTreeMap<Language, Pattern>,
    template: Option<TemplateFix>,
}

#[derive(Debug, Default)]
pub struct Found {
    /// With a rewrite, only those that lie in no other.
    pub matches: Vec<Match>,
    pub rewritten: Option<Rewritten>,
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

#[derive(Debug)]
pub struct Rewritten {
    pub text: String,
    /// Whether the file parsed before, and does not now.
    pub breaks_syntax: bool,
    /// How many matches lie inside rewritten ones, and were left.
    pub nested: usize,
}

impl Structure {
    pub fn can_search(language: Language) -> bool {
        !kg_ingest::places_for_code(language).is_empty()
    }

    pub fn new(
        source: &str,
        rewrite: Option<&str>,
        languages: &BTreeSet<Language>,
    ) -> Result<Self, BadPattern> {
        let compile = |&language: &Language| Some((language, pattern::compile(source, language)?));
        let patterns: BTreeMap<_, _> = languages.iter().filter_map(compile).collect();
        let Some((&language, pattern)) = patterns.first_key_value() else {
            let names = BTreeSet::from_iter(languages.iter().map(|language| language.name()));
            return Err(BadPattern::NotCode(Vec::from_iter(names).join(" or ")));
        };
        if matches!(pattern.node, PatternNode::MetaVar { .. }) {
            return Err(BadPattern::OnlyAHole);
        }
        let template =
            rewrite.map(|text| TemplateFix::with_transform(text, &Grammar(language), &[]));
        let used = template.iter().flat_map(TemplateFix::used_vars);
        // ast-grep would write nothing in its place.
        if let Some(name) = used.filter(|name| !pattern.defined_vars().contains(name)).min() {
            return Err(BadPattern::Uncaptured(name.to_owned()));
        }
        Ok(Self { patterns, template })
    }

    pub fn is_code_in(&self, language: Language) -> bool {
        self.patterns.contains_key(&language)
    }

    pub fn find(&self, language: Language, text: &str) -> Found {
        let pattern = self.patterns.get(&language).filter(|it| text.contains(&*it.fixed_string()));
        let parsed =
            pattern.and_then(|it| Some((it, Tree::try_new(text, Grammar(language)).ok()?)));
        let Some((pattern, tree)) = parsed else { return Found::default() };
        let (mut matches, mut rewritten, mut done, mut nested) = (Vec::new(), String::new(), 0, 0);
        for found in tree.root().find_all(pattern) {
            if let Some(template) = &self.template {
                let edit = found.make_edit(pattern, template);
                if edit.position < done {
                    nested += 1;
                    continue;
                }
                rewritten += &text[done..edit.position];
                rewritten += &String::from_utf8_lossy(&edit.inserted_text);
                done = edit.position + edit.deleted_length;
            }
            let capture = |name: &str| {
                let bytes = found.get_env().get_var_bytes(&meta_variable(name, found.get_env()));
                (name.to_owned(), String::from_utf8_lossy(bytes.unwrap_or_default()).into_owned())
            };
            matches.push(Match {
                start_line: found.start_pos().line() as u32 + 1,
                end_line: found.end_pos().line() as u32 + 1,
                col: found.start_pos().column(&found) as u32 + 1,
                text: found.text().into_owned(),
                captures: pattern.defined_vars().into_iter().map(capture).collect(),
            });
        }
        rewritten += &text[done..];
        let parses = |tree: &Tree| !tree.root().get_inner_node().has_error();
        let rewritten = (rewritten != text).then(|| Rewritten {
            breaks_syntax: parses(&tree)
                && !Tree::try_new(&rewritten, Grammar(language)).is_ok_and(|it| parses(&it)),
            text: rewritten,
            nested,
        });
        Found { matches, rewritten }
    }
}

/// The hunks of a unified diff.
pub fn hunks(old: &str, new: &str) -> Vec<String> {
    let diff = similar::TextDiff::from_lines(old, new);
    let mut unified = diff.unified_diff();
    let hunks =
        unified.context_radius(DIFF_CONTEXT_LINES).iter_hunks().map(|hunk| hunk.to_string());
    hunks.collect()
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
