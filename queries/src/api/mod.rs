//! What a diff breaks for users outside the checkout.

mod declarations;
mod endpoints;
mod packages;
mod side;
mod signatures;
mod symbols;
mod version;

use kg_model::{Links, RepoPath, SymbolKind, SymbolRef};
use kg_project::Analysis;
use kg_resolvers::boundary::Surface;
use schemars::JsonSchema;
use serde::Serialize;

use self::side::Side;
pub(crate) use self::version::{Bump, release_of};
use crate::Context;

#[derive(Debug, Default)]
pub(crate) struct ApiChanges {
    /// The certain ones first.
    pub breaks: Vec<Break>,
    /// The ids of the symbols of the base that a key no longer leads to.
    pub ended: Vec<String>,
    pub has_additions: bool,
    /// Whether the trees were compared, and the base has no public symbol.
    pub is_application: bool,
    /// What has changed and was not compared, such as a language whose API kg does not know.
    pub unknown: Vec<&'static str>,
    /// The version of the base, if it is known.
    pub version: Option<String>,
    /// What the base offered, for the uses in other checkouts.
    pub base: Option<Surface>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct Break {
    /// The name that other checkouts use, or an endpoint's method and path.
    pub key: String,
    pub name: String,
    pub kind: BreakKind,
    pub message: String,
    /// It is false where kg cannot tell whether users break.
    pub certain: bool,
    /// Its place after the diff, or before if it is gone.
    pub file: RepoPath,
    pub line: u32,
    /// The id of the symbol or the endpoint in the base.
    #[serde(skip)]
    pub id: String,
}

kg_model::spelled_enum! {
    BreakKind {
        Removed = "removed",
        Narrowed = "narrowed",
        NewRequiredParameter = "new_required_parameter",
        ChangedParameter = "changed_parameter",
        ChangedType = "changed_type",
        NewRequiredMember = "new_required_member",
        ChangedField = "changed_field",
    }
}

/// A break that has no place yet.
struct Finding {
    kind: BreakKind,
    message: String,
    certain: bool,
    /// The new member that it is about.
    member: Option<SymbolRef>,
}

impl ApiChanges {
    pub fn between(
        context: &Context,
        commit: &str,
        base: (&Analysis, &Links),
        head: (&Analysis, &Links),
    ) -> Self {
        // A release cannot be changed to say that it is a library.
        let config = context.project().config();
        let config = config.as_ref().unwrap_or(&head.0.config);
        let (mut before, after) =
            rayon::join(|| base.0.surface(base.1, config), || head.0.surface(head.1, config));
        let exports = before.exports.clone();
        let mut breaks = packages::follow_renames((base.0, &mut before), (head.0, &after));
        let (base, head) = rayon::join(|| Side::of(base, before), || Side::of(head, after));
        let (of_symbols, ended) = symbols::compare(&base, &head);
        breaks.extend(of_symbols);
        let (of_endpoints, has_new_endpoint) = endpoints::compare(&base.surface, &head.surface);
        breaks.extend(of_endpoints);
        breaks.sort_by(|a, b| {
            (!a.certain, &a.file, a.line, &a.key).cmp(&(!b.certain, &b.file, b.line, &b.key))
        });
        let public = base.public.values().flatten().map(|it| &base.surface.nodes[it]);
        let node = public
            .filter(|it| it.kind != SymbolKind::Namespace)
            .min_by_key(|it| breaks.first().is_none_or(|first| first.id != it.id));
        let read = |path: &RepoPath| base.analysis.shown_text(path);
        let version = node.and_then(|it| release_of(context, commit, it, read).version);
        let has_additions =
            has_new_endpoint || head.public.keys().any(|it| !base.public.contains_key(it));
        Self {
            breaks,
            ended,
            has_additions,
            is_application: base.public.is_empty(),
            unknown: Vec::new(),
            version,
            base: Some(Surface { exports, ..base.surface }),
        }
    }

    pub fn certain(&self) -> usize {
        self.breaks.partition_point(|it| it.certain)
    }

    /// `None` where there is no API to version.
    pub fn bump(&self) -> Option<Bump> {
        match (self.certain() > 0, self.has_additions) {
            (true, _) => Some(Bump::Major),
            (_, true) => Some(Bump::Minor),
            _ => (!self.is_application).then_some(Bump::Patch),
        }
    }
}

impl Finding {
    fn new(kind: BreakKind, certain: bool, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), certain, member: None }
    }
}
