//! Maven's Surefire.

use kg_model::RepoPath;

use crate::runners::{Invocation, Runners, below};

impl Runners<'_> {
    pub(super) fn maven(&mut self, file: &RepoPath) -> Option<Invocation> {
        let poms: Vec<_> = self.above(file, "pom.xml").collect();
        let module = &poms.first()?.0;
        // A project in another's folder is a part of its build only if that lists it.
        let top =
            poms.iter().fold(
                module,
                |top, (folder, pom)| {
                    if modules(folder, pom).contains(top) { folder } else { top }
                },
            );
        let project = format!("./{}", below(top, module));
        let has_wrapper = top.join("mvnw").is_some_and(|it| self.text(&it).is_some());
        let mut words = vec![if has_wrapper { "./mvnw" } else { "mvn" }, "test"];
        if module != top {
            words.extend(["-pl", &project, "-am", "-Dsurefire.failIfNoSpecifiedTests=false"]);
        }
        Some(Invocation::new(top.clone(), &words, vec![file.stem().to_owned()], |classes| {
            vec![format!("-Dtest={}", classes.join(","))]
        }))
    }
}

/// Without those that only a profile adds.
fn modules(folder: &RepoPath, pom: &str) -> Vec<RepoPath> {
    let Ok(pom) = roxmltree::Document::parse(pom) else { return Vec::new() };
    let lists = pom.root_element().children().filter(|it| it.has_tag_name("modules"));
    let modules = lists.flat_map(|list| list.children()).filter(|it| it.has_tag_name("module"));
    modules.filter_map(|it| folder.join(it.text()?.trim().trim_end_matches("pom.xml"))).collect()
}
