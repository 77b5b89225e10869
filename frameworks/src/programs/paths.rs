//! The project's file that a test names by a path, as in `Path(__file__).parent.parent / "cli.py"`.

use kg_model::RepoPath;
use kg_model::facts::Expr;
use kg_resolvers::framework::{Code, ExprRef, In, lists};

use super::Word;

/// Names and calls that give a file or a folder of the checkout.
const ANCHORS: &str = "__file__ __dirname __filename rootpath rootdir";
const WORKING_FOLDER: &str = "cwd getcwd";
/// Calls that join or convert their arguments, and calls of methods that do so with their receiver too.
const FUNCTIONS: &str =
    "str fspath Path PurePath join resolve abspath realpath normpath normalize fileURLToPath";
const METHODS: &str = "joinpath resolve absolute as_posix toString";
const MAX_DEPTH: usize = 16;

/// The paths that `word` may mean, the likeliest first. kg does not count how far `..` and `parent` lead
/// up, and tries each folder above the test instead. A path below any other folder, such as a
/// temporary one, means none.
pub(super) fn candidates(code: &mut Code, word: &Word) -> Vec<RepoPath> {
    let written = if word.is_alone { tail(code, word.at, MAX_DEPTH) } else { word.text.clone() };
    let Some(written) = written.filter(|it| !it.starts_with('/')) else { return Vec::new() };
    let parts = written.split('/').filter(|it| !it.is_empty() && *it != ".");
    let rest = Vec::from_iter(parts.skip_while(|it| *it == "..")).join("/");
    let folders = code.path().ancestors().filter(|_| !rest.is_empty());
    folders.filter_map(|folder| folder.join(&rest)).collect()
}

/// Whether `folder` is a folder of the checkout.
pub(super) fn is_in_checkout(code: &mut Code, folder: ExprRef) -> bool {
    tail(code, folder, MAX_DEPTH).is_some_and(|it| !it.starts_with('/'))
}

/// The path as it is written after the checkout's file or folder at which it starts. That is `.` here.
fn tail(code: &mut Code, at: ExprRef, depth: usize) -> Option<String> {
    let depth = depth.checked_sub(1)?;
    let joined = |code: &mut Code, parts: Vec<ExprRef>| {
        let parts: Vec<_> =
            parts.into_iter().map(|it| tail(code, it, depth)).collect::<Option<_>>()?;
        Some(parts.join("/"))
    };
    let at @ In(file, _) = code.follow(at);
    match code.expr(at) {
        Expr::Text { text, .. } => Some(text.to_string()),
        Expr::Name { name, .. } | Expr::Member { name, .. } if lists(ANCHORS, name) => {
            Some(".".into())
        }
        Expr::Member { object, name, .. } => match name.as_str() {
            // `import.meta` is no expression that kg knows.
            "url" | "dirname" | "filename" if *code.expr(In(file, *object)) == Expr::Unknown => {
                Some(".".into())
            }
            "parent" | "parents" => Some(tail(code, In(file, *object), depth)? + "/.."),
            "pathname" => tail(code, In(file, *object), depth),
            _ => None,
        },
        // `parents[1]`.
        Expr::Apply { base, .. } => tail(code, In(file, *base), depth),
        Expr::Operation(parts) | Expr::Template(parts) => {
            joined(code, parts.iter().map(|&it| In(file, it)).collect())
        }
        _ => {
            let call = code.call(at)?;
            let mut parts = Vec::from_iter(call.positional());
            let is_on_module = call.receiver.is_none_or(|it| {
                code.import_path(it).is_some() && code.target(it).is_none()
                    || code
                        .facts_of(file)
                        .spelled_name(it.1)
                        .is_some_and(|it| lists("path require", it))
            });
            match call.name {
                name if lists(WORKING_FOLDER, name) => return Some(".".into()),
                "dirname" => return Some(tail(code, call.nth(0)?, depth)? + "/.."),
                "URL" => parts.reverse(),
                name if is_on_module && lists(FUNCTIONS, name) => {}
                name if lists(METHODS, name) => parts.insert(0, call.receiver?),
                _ => return None,
            }
            joined(code, parts)
        }
    }
}
