//! The project that a file belongs to, and which projects make up an application.

use kg_languages::csharp::layout::DotnetProject;
use kg_model::{FileIx, RepoPath, Role};
use kg_resolvers::framework::{Code, Output, Provided};

pub(super) fn project_of<'w>(code: &Code<'_, 'w>, file: FileIx) -> Option<&'w DotnetProject> {
    let (path, all) = (code.path_of(file), code.layout().all::<DotnetProject>());
    all.iter().filter(|it| path.is_within(&it.folder)).max_by_key(|it| it.folder.as_str().len())
}

/// The root, for a file outside every project.
pub(super) fn folder_of(code: &Code, file: FileIx) -> RepoPath {
    project_of(code, file).map(|it| it.folder.clone()).unwrap_or_default()
}

/// Those of `all` that this file's project has or refers to. If there are none, those of the projects
/// that refer to it.
pub(super) fn in_reach<'w>(code: &Code<'_, 'w>, all: &'w [Provided]) -> Vec<&'w Provided> {
    if all.is_empty() {
        return Vec::new();
    }
    let own = project_of(code, code.file());
    let distance = |it: &Provided| match (own, project_of(code, it.symbol.file)) {
        (Some(own), Some(other)) if own.folder != other.folder => {
            let refers =
                |from: &DotnetProject, to: &DotnetProject| from.references.contains(&to.folder);
            refers(own, other).then_some(1).or(refers(other, own).then_some(2))
        }
        _ => Some(0),
    };
    let nearest = all.iter().filter_map(distance).min();
    all.iter().filter(|it| nearest.is_some() && distance(it) == nearest).collect()
}

/// A hosted project is an application, and so is each project that it uses and that is not published.
pub(super) fn note_application(code: &Code, out: &mut Output) {
    if code.path().file_name() != "Program.cs" || code.role() != Role::Src {
        return;
    }
    let all = code.layout().all::<DotnetProject>();
    let mut found = Vec::from_iter(project_of(code, code.file()).filter(|it| it.is_hosted));
    let mut next = 0;
    while let Some(&project) = found.get(next) {
        for used in all.iter().filter(|it| project.references.contains(&it.folder)) {
            if !used.is_package && !found.iter().any(|it| it.folder == used.folder) {
                found.push(used);
            }
        }
        next += 1;
    }
    for project in found {
        let holds_other = |it: &DotnetProject| {
            it.is_package && it.folder != project.folder && it.folder.is_within(&project.folder)
        };
        if !all.iter().any(holds_other) {
            out.application(project.folder.clone());
        }
    }
}
