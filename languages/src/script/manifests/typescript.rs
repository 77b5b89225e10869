//! `tsconfig.json` and `jsconfig.json`.

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use kg_model::RepoPath;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use crate::manifests::{Manifests, fields, fits, follow, items, strings};
use crate::script::TYPESCRIPT;
use crate::script::layout::{Loader, NodePackage, PathMapping, PathTable, TsConfig};

pub(super) const NAMES: &[&str] = &["tsconfig.json", "jsconfig.json"];

/// Stands for the folder of the config that is used, not of the one that it extends.
const CONFIG_DIR: &str = "${configDir}";

pub(super) fn configs(manifests: &mut Manifests, packages: &[NodePackage]) -> Vec<TsConfig> {
    let mut paths = manifests.named(NAMES);
    paths.dedup_by_key(|path| path.folder());
    let folders = paths.iter().map(|path| path.folder()).collect();
    let named = packages.iter().enumerate().rev();
    let by_name = named.filter_map(|(place, it)| Some((it.name.as_deref()?, place))).collect();
    let mut reader = Reader { manifests, packages, by_name, folders, tables: FxHashMap::default() };
    paths.into_iter().flat_map(|path| reader.with_references(path)).collect()
}

struct Reader<'a, 'm> {
    manifests: &'a mut Manifests<'m>,
    packages: &'a [NodePackage],
    /// The place of the first package with each name.
    by_name: FxHashMap<&'a str, usize>,
    /// Those with a config of their own.
    folders: BTreeSet<RepoPath>,
    /// By the address of the `paths` as written, which `manifests` keeps, and their base folder.
    tables: FxHashMap<(*const Value, Option<RepoPath>), PathTable>,
}

impl Reader<'_, '_> {
    /// A config often only lists others, such as `tsconfig.app.json`, that hold the options. Each
    /// governs the files that it includes, and lends its paths to the files that none includes. One
    /// in a folder with its own config is another project, and its options stay there.
    fn with_references(&mut self, path: &RepoPath) -> Vec<TsConfig> {
        let (mut merged, mut referenced_configs) = (self.with_bases(path), Vec::new());
        let mut seen = BTreeSet::new();
        let mut pending = VecDeque::from([path.clone()]);
        while let Some(next) = pending.pop_front() {
            if !seen.insert(next.clone()) {
                continue;
            }
            let Some(json) = self.manifests.json(&next) else {
                self.manifests.warn(path, format_args!("refers to {next}, which is missing"));
                continue;
            };
            if next != *path {
                let (config, files) = (self.with_bases(&next), self.included_files(&next));
                merge(&mut merged, config.clone());
                if !files.is_empty() {
                    referenced_configs.push(TsConfig { files: Some(files), ..config });
                }
            }
            let referenced = items(&json["references"]).filter_map(|reference| {
                let target = follow(&next.folder(), reference["path"].as_str()?)?;
                if target.extension() == Some("json") {
                    Some(target)
                } else {
                    target.join(NAMES[0])
                }
            });
            pending.extend(referenced.filter(|other| {
                other.folder() == merged.folder || !self.folders.contains(&other.folder())
            }));
        }
        [merged].into_iter().chain(referenced_configs).collect()
    }

    /// The scripts that `files`, `include` and `exclude` select.
    fn included_files(&mut self, path: &RepoPath) -> Vec<RepoPath> {
        let (folder, chain) = (path.folder(), self.chain(path));
        let list = |name: &str| {
            let (at, written) = chain.iter().find_map(|(at, json)| Some((at, json.get(name)?)))?;
            Some(strings(written).filter_map(|it| locate(&folder, at, it)).collect::<Vec<_>>())
        };
        let (files, exclude) = (list("files"), list("exclude").unwrap_or_default());
        let include = list("include").or_else(|| files.is_none().then(|| vec![folder.clone()]));
        let mut files = files.unwrap_or_default();
        for pattern in include.unwrap_or_default() {
            let mut bases = [pattern.clone()].into_iter().chain(pattern.ancestors());
            let base = bases.find(|it| !it.as_str().contains(['*', '?'])).unwrap_or_default();
            let below = self.manifests.sources_in(&base).iter();
            let scripts = below.filter(|(_, language)| language.family() == TYPESCRIPT.family());
            let named = Some(&pattern).filter(|it| self.manifests.has_source(it));
            let included = scripts.map(|(file, _)| *file).filter(|it| covers(&pattern, it));
            let is_kept = |file: &&RepoPath| !exclude.iter().any(|it| covers(it, file));
            files.extend(included.chain(named).filter(is_kept).cloned());
        }
        files.sort();
        files.dedup();
        files
    }

    fn with_bases(&mut self, path: &RepoPath) -> TsConfig {
        let (folder, chain) = (path.folder(), self.chain(path));
        let option = |name: &str| {
            chain.iter().find_map(|(at, json)| Some((at, json["compilerOptions"].get(name)?)))
        };
        let locate = |base: &RepoPath, written: &str| locate(&folder, base, written);
        let value = |name| option(name).map_or(&Value::Null, |(_, value)| value);
        let word = |name| value(name).as_str().unwrap_or_default().to_lowercase();
        let root_dirs = option("rootDirs").into_iter().flat_map(|(at, folders)| {
            strings(folders).filter_map(move |folder| locate(at, folder))
        });
        let location = |name| option(name).and_then(|(at, value)| locate(at, value.as_str()?));
        let base_url = location("baseUrl");
        let has_base_url = option("baseUrl").is_some_and(|(_, value)| value.is_string());
        let paths = option("paths").map(|(at, paths)| {
            self.path_table(paths, if has_base_url { base_url.as_ref() } else { Some(at) }, &folder)
        });
        TsConfig {
            paths: paths.unwrap_or_default(),
            out_dir: location("outDir"),
            root_dir: location("rootDir"),
            root_dirs: root_dirs.collect(),
            module_suffixes: strings(value("moduleSuffixes")).map(String::from).collect(),
            custom_conditions: strings(value("customConditions")).map(String::from).collect(),
            loader: match word("module").as_str() {
                "commonjs" => Some(Loader::Require),
                module if module.starts_with("es") || module == "preserve" => Some(Loader::Import),
                _ => None,
            },
            is_bundled: word("moduleResolution") == "bundler" || word("module") == "preserve",
            keeps_imports: value("verbatimModuleSyntax") == true
                || value("preserveValueImports") == true
                || matches!(word("importsNotUsedAsValues").as_str(), "preserve" | "error"),
            emits_decorator_metadata: value("emitDecoratorMetadata") == true,
            files: None,
            base_url,
            folder,
        }
    }

    /// The table that `written` gives the config in `folder`. Without a `base`, it has no targets.
    fn path_table(
        &mut self,
        written: &Value,
        base: Option<&RepoPath>,
        folder: &RepoPath,
    ) -> PathTable {
        let key = (std::ptr::from_ref(written), base.cloned());
        if let Some(table) = self.tables.get(&key) {
            return table.clone();
        }
        let mappings = fields(written).map(|(pattern, targets)| PathMapping {
            pattern: pattern.clone(),
            targets: strings(targets).filter_map(|it| locate(folder, base?, it)).collect(),
        });
        let table = PathTable::new(mappings.collect());
        let mut targets = fields(written).flat_map(|(_, targets)| strings(targets));
        if !targets.any(|target| target.starts_with(CONFIG_DIR)) {
            self.tables.insert(key, table.clone());
        }
        table
    }

    /// A config and all that it extends, each with its folder, the strongest first.
    fn chain(&mut self, path: &RepoPath) -> Vec<(RepoPath, Rc<Value>)> {
        let (mut chain, mut seen) = (Vec::new(), BTreeSet::new());
        let mut pending = vec![path.clone()];
        while let Some(next) = pending.pop() {
            if seen.insert(next.clone())
                && let Some(json) = self.manifests.json(&next)
            {
                pending.extend(strings(&json["extends"]).filter_map(|it| self.base(&next, it)));
                chain.push((next.folder(), json));
            }
        }
        chain
    }

    /// The file that `extends` names. Installed packages hold no paths into the checkout, so
    /// they are not looked for.
    fn base(&mut self, config: &RepoPath, written: &str) -> Option<RepoPath> {
        let candidates = if written.starts_with(['.', '/']) {
            let Some(target) = follow(&config.folder(), written) else {
                let problem = format!("extends {written}, which is outside the root");
                self.manifests.warn(config, problem);
                return None;
            };
            spellings(&target)
        } else {
            self.in_workspace_package(written)?
        };
        let found = candidates.into_iter().find(|path| self.manifests.json(path).is_some());
        if found.is_none() {
            let problem =
                format!("extends {written}, which is missing; generate it if a tool does");
            self.manifests.warn(config, problem);
        }
        found
    }

    fn in_workspace_package(&mut self, specifier: &str) -> Option<Vec<RepoPath>> {
        let ends = specifier.match_indices('/').map(|(slash, _)| slash).chain([specifier.len()]);
        let (place, end) =
            ends.filter_map(|end| Some((*self.by_name.get(&specifier[..end])?, end))).min()?;
        let (package, rest) = (&self.packages[place], &specifier[end..]);
        let subpath = format!(".{rest}");
        let exported = package.exports.iter().flat_map(|mapping| {
            let star = match mapping.pattern.split_once('*') {
                Some((start, end)) => {
                    subpath.strip_prefix(start).and_then(|it| it.strip_suffix(end))
                }
                None => (mapping.pattern == subpath).then_some(""),
            };
            let targets = mapping.files();
            targets.filter_map(move |target| RepoPath::new(&target.as_str().replace('*', star?)))
        });
        let mut candidates: Vec<_> = exported.filter(|it| it.extension() == Some("json")).collect();
        if rest.is_empty() {
            let json = self.manifests.json(&package.folder.join("package.json")?)?;
            candidates.extend(json["tsconfig"].as_str().and_then(|it| follow(&package.folder, it)));
            candidates.extend(package.folder.join(NAMES[0]));
        } else {
            candidates.extend(spellings(&follow(&package.folder, &subpath)?));
        }
        Some(candidates)
    }
}

/// Follows a path that a config in `base` writes, for the config in `folder` that extends it.
fn locate(folder: &RepoPath, base: &RepoPath, written: &str) -> Option<RepoPath> {
    match written.strip_prefix(CONFIG_DIR) {
        Some(rest) => follow(folder, &format!(".{rest}")),
        None => follow(base, written),
    }
}

/// Whether a pattern of `include` or `exclude` names the file, or a folder that holds it.
fn covers(pattern: &RepoPath, file: &RepoPath) -> bool {
    // `src/*` takes no files from the folders in `src`.
    let may_be_folder = !pattern.file_name().contains(['*', '?']);
    fits(pattern, file) || may_be_folder && file.ancestors().any(|folder| fits(pattern, &folder))
}

/// The files that a path in `extends` can mean.
fn spellings(target: &RepoPath) -> Vec<RepoPath> {
    if matches!(target.extension(), Some("json" | "jsonc")) {
        return vec![target.clone()];
    }
    [RepoPath::new(&format!("{target}.json")), target.join(NAMES[0])]
        .into_iter()
        .flatten()
        .collect()
}

/// Fills in what `config` leaves open.
fn merge(config: &mut TsConfig, other: TsConfig) {
    config.base_url = config.base_url.take().or(other.base_url);
    if config.out_dir.is_none() {
        config.out_dir = other.out_dir;
        config.root_dir = config.root_dir.take().or(other.root_dir);
    }
    if config.paths.mappings().is_empty() {
        config.paths = other.paths;
    } else if config.paths != other.paths && !other.paths.mappings().is_empty() {
        let mut patterns = FxHashSet::default();
        let all = config.paths.mappings().iter().chain(other.paths.mappings());
        config.paths =
            PathTable::new(all.filter(|it| patterns.insert(&it.pattern)).cloned().collect());
    }
}
