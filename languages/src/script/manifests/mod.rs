//! The manifests of Node.js, Deno and TypeScript.

mod bundlers;
mod deno;
mod node;
mod node_modules;
mod typescript;

use crate::manifests::ManifestReader;

pub(super) const READER: ManifestReader = ManifestReader {
    has_name: |path| {
        let lists = [deno::NAMES, node::NAMES, node_modules::NAMES, typescript::NAMES];
        lists.iter().any(|names| names.contains(&path.file_name())) || bundlers::is_config(path)
    },
    is_list: |_| false,
    unlisted_names: &[],
    named_extensions: &["json", "jsonc"],
    read: |manifests, layout| {
        layout.dependencies.extend(node_modules::dependencies(manifests));
        let packages = node::packages(manifests);
        layout
            .package_names
            .extend(packages.iter().filter_map(|it| it.name.as_deref()).map(Into::into));
        layout.add(typescript::configs(manifests, &packages));
        layout.add(node_modules::installed(manifests, &packages));
        layout.add(bundlers::aliases(manifests, &packages));
        layout.add(packages);
    },
};
