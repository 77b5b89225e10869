//! Which frameworks a checkout uses.

use kg_languages::modules::{self, reads, standard};
use kg_languages::{HasSpec, main_language};
use kg_model::facts::{Expr, ExprIx};
use kg_model::{Family, FileFacts, FrameworkId, Layout, SourceFile};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Framework, Frameworks};

#[derive(Clone, Copy)]
pub(in crate::syntax) struct ActiveFramework {
    pub spec: &'static Framework,
    pub id: FrameworkId,
}

#[derive(Default)]
pub(in crate::syntax) struct ActiveFrameworks {
    by_family: FxHashMap<Family, Vec<ActiveFramework>>,
    /// For each family to which a framework adds types, those and the language's own.
    standard_types: FxHashMap<Family, FileFacts>,
    /// Their positions in the list.
    positions: Vec<usize>,
}

impl ActiveFrameworks {
    pub fn among(all: Frameworks, files: &[SourceFile], layout: &Layout) -> Self {
        let families = |spec: &Framework| spec.families.iter().filter_map(|it| Family::parse(it));
        let wanted: FxHashSet<_> = all.iter().flat_map(|spec| families(spec)).collect();
        let imported: FxHashSet<_> = (files.par_iter())
            .filter(|file| wanted.contains(&file.facts.language.family()))
            .flat_map_iter(|file| imports(&file.facts).map(|it| (file.facts.language.family(), it)))
            .collect();
        let (mut active, mut types) = (Self::default(), FxHashMap::<_, Vec<_>>::default());
        for (position, &spec) in all.iter().enumerate() {
            let own = Vec::from_iter(families(spec));
            let is_its = |path: &str| spec.packages.iter().any(|it| is_below(path, it));
            let is_shown = layout.dependencies.iter().any(|(_, package)| is_its(package))
                || imported.iter().any(|(family, path)| own.contains(family) && is_its(path))
                || (spec.is_shown_by)(files, layout);
            let Some(id) = FrameworkId::named(spec.name).filter(|_| is_shown) else { continue };
            active.positions.push(position);
            for &family in &own {
                active.by_family.entry(family).or_default().push(ActiveFramework { spec, id });
            }
            if let Some(&family) = own.first().filter(|_| !spec.types.is_empty()) {
                let language = main_language(family).spec().rules.standard_types;
                types.entry(family).or_insert_with(|| vec![language]).push(spec.types);
            }
        }
        for (family, texts) in types {
            active.standard_types.insert(family, standard::parse(main_language(family), &texts));
        }
        active
    }

    pub fn of(&self, family: Family) -> &[ActiveFramework] {
        self.by_family.get(&family).map_or(&[], Vec::as_slice)
    }

    pub fn standard_types(&self, family: Family) -> &FileFacts {
        self.standard_types.get(&family).unwrap_or_else(|| modules::standard_types(family))
    }

    pub fn fingerprint(&self) -> u64 {
        reads::fingerprint(&self.positions)
    }
}

/// The path of each import of a file, such as `django.urls.path`.
pub(super) fn imports(facts: &FileFacts) -> impl Iterator<Item = String> {
    let sources = facts.imports.iter().map(|it| it.source);
    sources.chain(facts.globs.iter().map(|it| it.source)).filter_map(|it| spelled_path(facts, it))
}

/// Whether `path` is `package` itself or something in it.
pub(super) fn is_below(path: &str, package: &str) -> bool {
    path.strip_prefix(package)
        .is_some_and(|it| it.is_empty() || it.starts_with(['.', '/', ':', '\\']))
}

/// The names of a module, a namespace or a chain of members, joined by dots.
pub(super) fn spelled_path(facts: &FileFacts, mut expr: ExprIx) -> Option<String> {
    let mut names = Vec::new();
    loop {
        match &facts[expr] {
            Expr::Member { object: before, name, .. } | Expr::Path { qualifier: before, name } => {
                names.push(name.as_str());
                expr = *before;
            }
            Expr::First(choices) => expr = *choices.last()?,
            Expr::Apply { base, .. } => expr = *base,
            Expr::Module(name) | Expr::Namespace(name) | Expr::Name { name, .. } => {
                names.extend(Some(name.as_str()).filter(|name| !name.is_empty()));
                names.reverse();
                return Some(names.join("."));
            }
            _ => return None,
        }
    }
}
