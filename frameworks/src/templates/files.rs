//! Which file a template's name means.

use kg_languages::modules::shared_folders;
use kg_model::facts::template::{Include, Notation, Template, Term};
use kg_model::{EdgeKind, FileIx, Role, SymbolRef};
use kg_resolvers::framework::{Code, Output, Provisions, Spot, lists};

/// A name that may mean more files than this says too little to get edges.
pub(super) const MAX_CANDIDATES: usize = 8;
const TEMPLATE_FOLDERS: &str = "templates template views jinja2 tmpl *_templates templates_*";

#[derive(Default)]
pub(super) struct Found {
    pub files: Vec<FileIx>,
    pub is_sure: bool,
    /// Whether the name starts at a folder such as `templates`.
    pub is_in_template_folder: bool,
}

impl Found {
    pub fn sure(&self) -> Option<FileIx> {
        self.files.first().copied().filter(|_| self.is_sure)
    }

    /// Rendering counts as a call, since a mere reference to a module passes no change on.
    pub fn link(&self, at: Spot, out: &mut Output) {
        for &file in self.files.iter().filter(|&&it| it != at.from.file) {
            out.edge(at, SymbolRef::module_of(file), EdgeKind::Calls, self.is_sure);
        }
    }

    fn of(mut files: Vec<FileIx>, is_sure: bool) -> Self {
        if files.len() > MAX_CANDIDATES {
            files.clear();
        }
        Self { is_sure: is_sure && files.len() == 1, files, is_in_template_folder: false }
    }
}

/// What all spellings of a template's name share: the `list` of `shop/list.html` and of `shop/list`.
pub(super) fn key(name: &str) -> &str {
    name.rsplit('/').next().and_then(|it| it.split('.').next()).unwrap_or(name)
}

pub(super) fn is_page(code: &Code) -> bool {
    code.facts().language.as_str() == "html"
}

pub(super) fn has_template_extension(name: &str) -> bool {
    let extension = name.rsplit_once('.').filter(|it| !it.0.is_empty()).map(|it| it.1);
    extension.is_some_and(|it| lists("html htm jinja jinja2 j2 tmpl gohtml gotmpl", it))
}

pub(super) fn includes(template: &Template) -> impl Iterator<Item = &Include> {
    template.terms.iter().filter_map(|term| match term {
        Term::Include(include) => Some(&**include),
        _ => None,
    })
}

/// The name by which an include asks for another page.
pub(super) fn name_in<'t>(template: &Template, include: &'t Include) -> &'t str {
    if template.notation == Notation::Actions { &include.fragment } else { &include.file.text }
}

pub(super) fn definitions(template: &Template) -> impl Iterator<Item = &str> {
    template.terms.iter().filter_map(|term| match term {
        Term::Define(name) => Some(name.as_str()),
        _ => None,
    })
}

/// Offers the page under its names, and says which others it includes.
pub(super) fn provide(code: &Code, provisions: &mut Provisions) {
    if code.role() == Role::Generated {
        return;
    }
    provisions.add(("template", key(code.path().as_str())), code.module());
    for template in &code.facts().templates {
        definitions(template).for_each(|name| provisions.add(("defines", name), code.module()));
        let names = includes(template).map(|it| name_in(template, it));
        let mut keys = Vec::from_iter(names.map(key).filter(|it| !it.is_empty()));
        keys.sort_unstable();
        keys.dedup();
        keys.into_iter().for_each(|key| provisions.add(("includes", key), code.module()));
    }
}

/// The pages that include one of this name, in whichever folder.
pub(super) fn includers(code: &Code, name: &str) -> Vec<FileIx> {
    code.provided(("includes", key(name))).iter().map(|it| it.symbol.file).collect()
}

/// The template at this path below some folder of templates. Of several, the nearest is meant.
pub(super) fn named(code: &Code, from: FileIx, name: &str) -> Found {
    let origin = code.path_of(from);
    if name.starts_with("./") || name.starts_with("../") {
        let beside = origin.folder().join(name).and_then(|it| code.file_at(&it));
        if beside.is_some() {
            return Found::of(Vec::from_iter(beside), true);
        }
    }
    let name = name.trim_start_matches(['.', '/']);
    let candidates = code.provided(("template", key(name))).iter().map(|it| it.symbol.file);
    let ranked = Vec::from_iter(candidates.filter_map(|file| {
        let path = code.path_of(file);
        let bare = path.as_str().strip_suffix(".html").filter(|_| !has_template_extension(name));
        let root = bare.unwrap_or(path.as_str()).strip_suffix(name)?;
        let root = root.strip_suffix('/').or(root.is_empty().then_some(root))?;
        // `base.html` means `templates/base.html`, and hardly `templates/admin/base.html`.
        let rank = match root.rsplit('/').position(|it| lists(TEMPLATE_FOLDERS, it)) {
            Some(0) => 2,
            None => 1,
            Some(_) => 0,
        };
        Some(((rank, shared_folders(origin, path)), file))
    }));
    // A template that extends its own name overrides one in another folder.
    let ranked = Vec::from_iter(ranked.iter().filter(|it| it.1 != from));
    let Some(best) = ranked.iter().map(|it| it.0).max() else { return Found::default() };
    let files = ranked.iter().filter(|it| it.0 == best).map(|it| it.1).collect();
    Found { is_in_template_folder: best.0 == 2, ..Found::of(files, best.0 > 0) }
}

/// Go knows a template by the name that `define` gives it, or else by the name of its file.
pub(super) fn defining(code: &Code, from: FileIx, name: &str) -> Found {
    let mut files =
        Vec::from_iter(code.provided(("defines", name)).iter().map(|it| it.symbol.file));
    files.dedup();
    if files.is_empty() {
        let found = named(code, from, name);
        return Found::of(found.files, true);
    }
    Found::of(files, true)
}

pub(super) fn included(code: &Code, from: FileIx, notation: Notation, include: &Include) -> Found {
    match notation {
        Notation::Actions => defining(code, from, &include.fragment),
        _ if include.file.text.is_empty() => Found::of(vec![from], true),
        _ => named(code, from, &include.file.text),
    }
}
