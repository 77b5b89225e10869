//! `.csproj` files, and the `Directory.Build.props` above them.

use kg_model::RepoPath;
use kg_model::layout::DotnetProject;

use super::Manifests;

pub(super) fn is_project(path: &RepoPath) -> bool {
    path.extension() == Some("csproj")
}

pub(super) fn projects(manifests: &mut Manifests) -> Vec<DotnetProject> {
    let listed = manifests.listing.manifests.iter().map(|file| &file.path);
    let mut shared = rustc_hash::FxHashMap::default();
    let mut projects = Vec::new();
    for path in listed.filter(|path| is_project(path)) {
        let mut usings = usings_in(&manifests.text(path).unwrap_or_default());
        let inherited = path.ancestors().find_map(|folder| {
            let props = folder.join("Directory.Build.props")?;
            let read = || manifests.text(&props).map(|text| usings_in(&text));
            shared.entry(folder).or_insert_with(read).clone()
        });
        usings.extend(inherited.unwrap_or_default());
        projects.push(DotnetProject { folder: path.folder(), usings });
    }
    projects
}

fn usings_in(xml: &str) -> Vec<String> {
    let outside_comments = xml.split("<!--").enumerate().map(|(index, part)| match index {
        0 => part,
        _ => part.split_once("-->").map_or("", |(_, after)| after),
    });
    let tags =
        outside_comments.flat_map(|part| part.split('<')).filter_map(|it| it.split('>').next());
    let plain = tags.filter(|tag| tag.starts_with("Using") && !tag.contains("Alias="));
    let included = plain.filter_map(|tag| tag.split_once("Include=")?.1.split(['"', '\'']).nth(1));
    included.map(String::from).collect()
}
