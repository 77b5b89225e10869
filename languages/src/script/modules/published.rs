//! The specifiers by which other checkouts import a package's files.

use kg_model::RepoPath;

use super::files::Files;
use crate::modules::{Module, Published, files_of};
use crate::script::TYPESCRIPT;
use crate::script::layout::NodePackage;

pub(super) fn of(files: &Files<'_>, package: &NodePackage) -> Vec<Published> {
    let Some(name) = &package.name else { return Vec::new() };
    let mut all = Vec::new();
    let mut add = |specifier, file, is_public| {
        all.push(Published::new(specifier, Module::File(file), is_public));
    };
    for mapping in &package.exports {
        let specifier = format!("{name}{}", &mapping.pattern[1..]);
        for built in mapping.files() {
            for file in files.sources_matching(package, built) {
                let bare = without_extension(&files.files[file.index()].path);
                let ends = bare.match_indices('/').map(|(slash, _)| &bare[slash + 1..]);
                let fits = |end: &&str| {
                    let filled = RepoPath::new(&built.as_str().replacen('*', end, 1));
                    filled.and_then(|it| files.source_of(package, &it)) == Some(file)
                };
                let star = ends.chain([bare]).find(fits).unwrap_or_default();
                add(specifier.replacen('*', star, 1), file, true);
            }
        }
    }
    if package.exports.is_empty() {
        files.entry(package).into_iter().for_each(|file| add(name.clone(), file, true));
        // Without `exports`, nothing keeps an import from naming any file.
        let sources = files_of(TYPESCRIPT.family(), files.files);
        for (file, source) in sources.filter(|it| it.1.path.is_within(&package.folder)) {
            for path in [source.path.as_str(), without_extension(&source.path)] {
                let below = path[package.folder.as_str().len()..].trim_start_matches('/');
                add(format!("{name}/{}", below.trim_end_matches("/index")), file, false);
            }
        }
    }
    all
}

fn without_extension(path: &RepoPath) -> &str {
    path.as_str().rsplit_once('.').map_or(path.as_str(), |(bare, _)| bare)
}
