//! `spawn("node", ["bin/shop.js"])`, and the same with `exec`, `fork`, execa or the name of a package's `bin`.

use kg_languages::script::layout::{NodePackage, TsConfig};
use kg_model::{EdgeKind, RepoPath, Role, SymbolRef};
use kg_resolvers::framework::{Call, Code, Framework, Output, lists};

use super::{nearest, paths, words};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "child-process",
    families: &["typescript"],
    packages: &PACKAGES,
    link,
    ..Framework::BLANK
};

const PACKAGES: [&str; 4] = ["child_process", "node:child_process", "execa", "cross-spawn"];
/// Words that may stand before the program, and the options among them that take a value.
const LAUNCHERS: &str = "node npx tsx ts-node bun";
const VALUED_OPTIONS: &str = "-r --require --import --loader";
const BUILD_FOLDERS: &str = "dist build out lib";

fn link(code: &mut Code, out: &mut Output) {
    let is_test = code.role() == Role::Test;
    for call in code.calls().filter(|it| is_test && lists("spawn* exec* fork", it.name)) {
        if starts_process(code, &call) {
            link_start(code, out, &call);
        }
    }
}

fn starts_process(code: &mut Code, call: &Call) -> bool {
    let value = code.follow(call.callee);
    let promised = code.call(value).filter(|it| it.name == "promisify").and_then(|it| it.nth(0));
    let path = code.import_path(promised.unwrap_or(call.callee)).unwrap_or_default();
    path.split('.').next().is_some_and(|it| PACKAGES.contains(&it))
}

fn link_start(code: &mut Code, out: &mut Output, call: &Call) -> Option<()> {
    let mut line = words(code, call.nth(0)?);
    line.extend(call.nth(1).map(|it| words(code, it)).unwrap_or_default());
    let mut rest = &line[..];
    let word = loop {
        let (word, after) = rest.split_first()?;
        rest = after;
        let value = code.follow(word.at);
        match word.as_str() {
            "-e" | "-p" | "--eval" | "--print" => return None,
            text if lists(VALUED_OPTIONS, text) => rest = rest.get(1..)?,
            text if text.starts_with('-') || lists(LAUNCHERS, text) => {}
            _ if code.facts_of(value.0).spelled_name(value.1) == Some("execPath") => {}
            _ => break word,
        }
    };
    let packages = code.layout().all::<NodePackage>().iter();
    let binaries = packages.flat_map(|package| {
        let named = package.binaries.iter().filter(|(name, _)| name == word.as_str());
        named.map(|(_, file)| (&package.folder, file))
    });
    let folder = call.positional().skip(1).find_map(|it| code.entry(it, "cwd"));
    let files = match nearest(code, binaries) {
        Some(file) => vec![file.clone()],
        // A bare word is a program on the `PATH`, and in another folder `main.js` is not the project's.
        None if word.text.is_some()
            && (!word.as_str().contains(['.', '/'])
                || folder.is_some_and(|it| !paths::is_in_checkout(code, it))) =>
        {
            return None;
        }
        None => paths::candidates(code, word),
    };
    let started = Vec::from_iter(files.iter().filter_map(|it| module_at(code, it)));
    started
        .iter()
        .for_each(|&it| out.edge(code.spot(call.at), it, EdgeKind::Calls, started.len() == 1));
    Some(())
}

/// The file itself, or else the source that it is built from. An import's rules find `cli.ts` for `cli.js`.
fn module_at(code: &Code, path: &RepoPath) -> Option<SymbolRef> {
    let moved = |from: &RepoPath, to: &RepoPath| {
        to.join(path.as_str().strip_prefix(from.as_str())?.strip_prefix('/')?)
    };
    let configs = code.layout().all::<TsConfig>().iter();
    let configured = configs.filter_map(|it| moved(it.out_dir.as_ref()?, it.root_dir.as_ref()?));
    let built = path.ancestors().filter(|it| lists(BUILD_FOLDERS, it.file_name()));
    let usual = built.filter_map(|it| moved(&it, &it.folder().join("src")?));
    let up = "../".repeat(code.path().ancestors().count() - 1);
    let mut sources = [path.clone()].into_iter().chain(configured).chain(usual);
    sources.find_map(|it| code.module_named(&format!("./{up}{it}")))
}
