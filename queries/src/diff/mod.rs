//! A git diff, as the symbols that it changes.

mod leftovers;
mod matching;
mod outline;
mod routes;
mod sides;
mod untouched;

use std::collections::BTreeSet;
use std::fmt;

use kg_languages::HasSpec;
use kg_languages::api::Offer;
use kg_model::{Language, RepoPath, SymbolKind};
use kg_project::diff::{Comparison, Version, compare};
use kg_project::{ReadError, facts_of, family_of_manifest};
use kg_reply::listing::{counted, some_of};
use kg_reply::{Coverage, Error};
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::outline::Declaration;
use self::outline::Outline;
pub(crate) use self::routes::{DeclaredRoute, RouteChange};
use self::sides::Sides;
pub(crate) use self::untouched::UntouchedUse;
use crate::Context;
use crate::api::ApiChanges;
use crate::edges::unexplained::Place;

const MAX_PATHS_NAMED: usize = 3;
const SHORT_COMMIT: usize = 10;

#[derive(Debug)]
pub(crate) struct Diff {
    pub span: Span,
    /// By file and line.
    pub changes: Vec<Change>,
    pub routes: Vec<RouteChange>,
    pub api: ApiChanges,
    /// Every changed file, source or not.
    pub files: Vec<RepoPath>,
    pub coverage: Coverage,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Span {
    base: String,
    /// `None` for the working tree.
    head: Option<String>,
}

/// It has at least one of its two declarations.
#[derive(Debug)]
pub(crate) struct Change {
    pub old: Option<Declaration>,
    pub new: Option<Declaration>,
    /// Uses of the old declaration on lines that the diff left alone.
    pub untouched: Vec<UntouchedUse>,
    /// Where else its old name stands after the diff.
    pub unexplained: Vec<Place>,
}

impl Diff {
    /// Looks for the untouched uses of the changes that `wants_uses` accepts, and with `wants_api` for
    /// what breaks outside users. Either links the base.
    pub fn of(
        context: &Context,
        revision: &str,
        wants_uses: impl Fn(&Change) -> bool,
        wants_api: bool,
    ) -> Result<Self, Error> {
        context.note_work("compared the outlines of the changed files, and linked the base commit to find the uses of what is gone or has a new signature");
        let comparison = compare(context.root(), revision)?;
        let (mut outlines, mut unread, mut others) = (Vec::new(), Vec::new(), Vec::new());
        let mut partly = Vec::new();
        for file in &comparison.files {
            let mut texts = file.old.iter().chain(&file.new).flat_map(|it| &it.text);
            if texts.any(|text| !text.is_valid()) {
                context.note_invalid(file.path());
            }
            match (outline(file.old.as_ref()), outline(file.new.as_ref())) {
                (Err(cause), _) | (_, Err(cause)) => {
                    unread.push(format!("{} ({cause})", file.path()))
                }
                (Ok(None), Ok(None)) => others.push(file.path().to_string()),
                (Ok(old), Ok(new)) => {
                    let has_problems = old.iter().chain(&new).any(|it| it.has_problems);
                    partly.extend(has_problems.then(|| file.path().to_string()));
                    outlines.push((old.unwrap_or_default(), new.unwrap_or_default()));
                }
            }
        }
        let named = |files: Vec<String>, what: &str| {
            let (count, names) =
                (counted(files.len(), "changed file"), some_of(&files, MAX_PATHS_NAMED));
            (!files.is_empty()).then(|| format!("{count} {what}: {names}"))
        };
        let hidden = (comparison.hidden > 0).then(|| {
            format!("{} left out as ignored or secret", counted(comparison.hidden, "changed file"))
        });
        let mut coverage = (Coverage::default().failures(named(unread, "could not be read")))
            .failures(named(partly, "only partly parsed"))
            .notes(named(others, "not analysed"))
            .notes(hidden);

        let may_change_routes = !outlines.is_empty() && !context.summary().frameworks.is_empty();
        let has_new_interface =
            outlines.iter().any(|(old, new)| old.interface_hash != new.interface_hash);
        let mut changes = matching::changes(outlines);
        let is_body = |it: &Change| {
            it.latest().kind.is_function()
                && it.old.is_some()
                && !it.is_gone()
                && !it.has_new_signature()
        };
        let has_new_manifest =
            comparison.files.iter().any(|it| family_of_manifest(it.path()).is_some());
        let wants_api = wants_api
            && (may_change_routes
                || has_new_interface
                || has_new_manifest
                || !changes.iter().all(is_body));
        let unknown = changes.iter().filter_map(|it| context.language_of(&it.latest().file));
        let unknown = BTreeSet::from_iter(
            unknown
                .filter(|it| it.is_code() && it.family().spec().api.offer == Offer::Unknown)
                .map(|it| it.family().spec().title),
        );
        let has_macro =
            changes.iter().any(|it| it.latest().kind == SymbolKind::Macro && it.old.is_some());
        let unknown =
            unknown.into_iter().chain(has_macro.then_some("what the changed macros generate"));
        let mut api = ApiChanges { unknown: unknown.collect(), ..ApiChanges::default() };
        let wanted = changes.iter_mut().filter(|it| it.old.is_some() && wants_uses(it));
        let wanted = Vec::from_iter(wanted);
        let old = wanted.iter().filter_map(|change| change.old.as_ref());
        let names = old
            .map(|it| (context.language_of(&it.file).map(Language::family), it.own_name.as_str()));
        coverage =
            coverage.and(context.looked_for(Vec::from_iter(names).into_iter()).needing_all());
        let mut routes = Vec::new();
        let needs_sides = may_change_routes || wants_api || !wanted.is_empty();
        match needs_sides.then(|| Sides::of(context, &comparison)) {
            Some(Ok(sides)) => {
                untouched::find(context, &sides, wanted);
                routes = routes::find(context, &sides);
                if wants_api {
                    let [base, head] =
                        [&sides.base, &sides.head].map(|it| (&it.analysis, &it.links));
                    api = ApiChanges {
                        unknown: api.unknown,
                        ..ApiChanges::between(context, &comparison.base, base, head)
                    };
                    // An application offers no symbols, in whatever language.
                    api.unknown.retain(|_| !api.is_application);
                }
            }
            Some(Err(error)) => {
                let cause = error.to_string();
                let cause = cause.lines().next().unwrap_or_default();
                let failure =
                    format!("the uses of removed and changed declarations are unknown: {cause}");
                coverage = coverage.failures([failure]);
            }
            None => {}
        }
        let Comparison { base, head, files, .. } = comparison;
        let files = files.iter().map(|file| file.path().clone()).collect();
        Ok(Self { span: Span { base, head }, changes, routes, api, files, coverage })
    }

    /// Whether it ends at a commit other than the one that is checked out, which the graph is of.
    pub fn ends_elsewhere(&self, context: &Context) -> bool {
        let checked_out = context.summary().head.as_ref().and_then(|head| head.commit.as_ref());
        self.span.head.as_ref().is_some_and(|head| checked_out.is_some_and(|it| it != head))
    }

    /// As in `3 symbols in 2 files`.
    pub fn size(&self) -> String {
        format!(
            "{} in {}",
            counted(self.changes.len(), "symbol"),
            counted(self.files.len(), "changed file")
        )
    }
}

impl Change {
    /// The new declaration, or else the old.
    pub fn latest(&self) -> &Declaration {
        self.new.as_ref().or(self.old.as_ref()).expect("a change has a declaration")
    }

    /// It has another name, or is in another file.
    pub fn is_renamed(&self) -> bool {
        self.both().is_some_and(|(old, new)| old.name != new.name || old.file != new.file)
    }

    /// The old name no longer leads to it.
    pub fn is_gone(&self) -> bool {
        self.new.is_none() || self.is_renamed()
    }

    pub fn has_new_signature(&self) -> bool {
        self.both()
            .is_some_and(|(old, new)| new.kind != SymbolKind::Module && !old.is_called_like(new))
    }

    fn both(&self) -> Option<(&Declaration, &Declaration)> {
        self.old.as_ref().zip(self.new.as_ref())
    }
}

/// `None` for what is not source.
fn outline(version: Option<&Version>) -> Result<Option<Outline>, ReadError> {
    let Some(Version { path, text }) = version else { return Ok(None) };
    match text {
        Ok(text) => Ok(Some(Outline::of(path, text, &facts_of(path, text)?))),
        Err(ReadError::NotSource) => Ok(None),
        Err(error) => Err(error.clone()),
    }
}

/// As in `1a2b3c4d5e..working tree`.
impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let head = self.head.as_ref().map_or("working tree", |head| &head[..SHORT_COMMIT]);
        write!(f, "{}..{head}", &self.base[..SHORT_COMMIT])
    }
}
