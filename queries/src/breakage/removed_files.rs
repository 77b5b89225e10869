//! What has become of the imports of files that an edit removed.

use kg_languages::modules::{Imported, modules};
use kg_model::facts::Expr;
use kg_model::{FileIx, ImportEdge, ImportTarget};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pair::{Pair, Site};

/// Where even this counts as a dependency, kg does not know what the dependencies offer.
const NO_MODULE: &str = "no_such.module/anywhere";

#[derive(Default)]
pub(super) struct RemovedFiles<'a> {
    /// The imports that now lead nowhere, each with the file that it led to.
    pub dangling: Vec<(&'a ImportEdge, FileIx, Site)>,
    /// The files in whose place an import now finds a dependency, as when a vendored copy is dropped.
    pub replaced: FxHashSet<FileIx>,
}

impl<'a> RemovedFiles<'a> {
    pub fn of(pair: &Pair<'a>) -> Self {
        let (after, mut found, mut by_family) = (pair.after, Self::default(), FxHashMap::default());
        for import in &pair.before.links.imports {
            let ImportTarget::File(target) = import.to else { continue };
            let site = pair.site_now(import.from, import.evidence.position);
            let Some(site @ (file, at)) = site.filter(|_| pair.file_now(target).is_none()) else {
                continue;
            };
            let (facts, family) = (pair.new_facts(file), pair.new_facts(file).language.family());
            let written = facts.imports.iter().find(|it| it.position == at);
            let Some(written) = written.filter(|_| family.is_resolved()) else { continue };
            let imported = match &facts[facts.root_of(written.source)] {
                Expr::Module(specifier) => {
                    let build = || modules(family, &after.files, &after.layout);
                    let modules = by_family.entry(family).or_insert_with(build);
                    let is_known = !matches!(modules.resolve(file, NO_MODULE), Imported::External);
                    is_known.then(|| modules.resolve(file, specifier))
                }
                _ => None,
            };
            let imports = after.links.imports.iter();
            let mut here =
                imports.filter(|it| it.from == file && it.evidence.position.line == at.line);
            let is_unexplained =
                matches!(imported, Some(Imported::Unexplained | Imported::Missing));
            if matches!(imported, Some(Imported::External)) {
                found.replaced.insert(target);
            } else if pair.edges_on_line(site).next().is_none()
                && here.all(|it| is_unexplained && matches!(it.to, ImportTarget::Package(_)))
            {
                found.dangling.push((import, target, site));
            }
        }
        found
    }
}
