//! The folder of an application, and the files that its code names by a path.

use kg_model::routes::UNKNOWN;
use kg_model::{FileIx, RepoPath};
use kg_resolvers::framework::{Code, ExprRef};

pub(super) const PACKAGE: &str = "laravel/framework";

/// The nearest folder above `file` whose manifest requires the framework, or else the root.
pub(super) fn folder_of(code: &Code, file: FileIx) -> RepoPath {
    let path = code.path_of(file);
    let users = code.layout().dependencies.iter().filter(|it| it.1 == PACKAGE).map(|it| &it.0);
    let nearest = users.filter(|it| path.is_within(it)).max_by_key(|it| it.as_str().len());
    nearest.cloned().unwrap_or_default()
}

/// Whether this file lies below the application's folder `name`.
pub(super) fn is_in(code: &Code, name: &str) -> bool {
    folder_of(code, code.file()).join(name).is_some_and(|it| code.path().is_within(&it))
}

/// The file that `base_path('routes/api.php')` or `__DIR__ . '/api.php'` means.
pub(super) fn file_at(code: &mut Code, at: ExprRef) -> Option<FileIx> {
    let (end, root) = (code.follow(at), folder_of(code, at.0));
    let path = match code.call(end).map(|it| (it.name, it.nth(0))) {
        Some(("base_path", Some(path))) => root.join(code.text(path)?.trim_start_matches('/')),
        Some(("app_path", Some(path))) => root.join(&format!("app/{}", code.text(path)?)),
        _ => {
            let text = code.partial_text(end);
            let rest = text.strip_prefix(UNKNOWN)?.trim_start_matches('/');
            let beside = code.path_of(end.0).folder().join(rest);
            beside.filter(|it| code.file_at(it).is_some()).or_else(|| root.join(rest))
        }
    };
    code.file_at(&path?)
}
