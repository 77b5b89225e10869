//! click, Typer and Flask's command line: from `runner.invoke(cli, ["db", "init"])` to the functions that run.

use kg_model::facts::Expr;
use kg_model::{EdgeKind, SymbolRef};
use kg_resolvers::framework::{
    Call, Code, ExprRef, Framework, Identity, Output, Provided, Provisions, Spot, lists,
};

use crate::programs::{Word, words};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "click",
    families: &["python"],
    packages: &["click", "typer", "flask", "rich_click", "asyncclick"],
    provide,
    link,
    ..Framework::BLANK
};

/// click drops these from the end of a function's name.
const SUFFIXES: [&str; 4] = ["-command", "-cmd", "-group", "-grp"];
/// Groups may hold each other.
const MAX_GROUPS: usize = 64;

/// `program` is the module or the function that a test starts with `arguments`.
pub(crate) fn link_program(
    code: &mut Code,
    out: &mut Output,
    at: Spot,
    program: SymbolRef,
    arguments: &[Word],
) {
    let own = code.initialiser(program).filter(|_| code.symbol(program).kind.is_data());
    let own = own.map_or(Identity::Symbol(program), |it| code.identity(it));
    let mut groups = vec![own];
    for call in code.calls_in(program.file) {
        if code.spot(call.at).from == program {
            groups.push(code.identity(call.callee));
        }
    }
    groups.into_iter().for_each(|group| link_subcommands(code, out, at, group, arguments));
}

/// A member's text is its name. That is empty for a callback, and for a Typer that is added without a name.
fn provide(code: &mut Code, provisions: &mut Provisions) {
    for it in code.annotations().filter(|it| lists("command group callback", it.call.name)) {
        let Some(group) = it.call.receiver.filter(|&it| !is_library(code, it)) else { continue };
        let names =
            if it.call.name == "callback" { vec![String::new()] } else { names(code, it.on) };
        add(provisions, group_at(code, group), it.on.into(), names);
    }
    for call in code.calls().filter(|it| lists("add_command add_typer", it.name)) {
        let (Some(group), Some(member)) = (call.receiver, call.nth(0)) else { continue };
        let function = code.function(member).filter(|&it| code.symbol(it).kind.is_function());
        let made = code.follow(member);
        let written = call.argument(1, "name").or_else(|| code.call(made)?.argument(0, "name"));
        let names = match (written, function) {
            (Some(name), _) => Vec::from_iter(code.text(name)),
            (None, Some(function)) => names(code, function),
            (None, None) => vec![String::new()],
        };
        add(
            provisions,
            group_at(code, group),
            function.map_or(member.into(), Provided::from),
            names,
        );
    }
}

fn add(provisions: &mut Provisions, group: Identity, member: Provided, names: Vec<String>) {
    for name in names {
        provisions.add(("subcommand", &group), Provided { text: name.into(), ..member.clone() });
    }
}

fn is_library(code: &Code, at: ExprRef) -> bool {
    code.import_path(at).is_some_and(|it| lists("click rich_click asyncclick", &it))
}

/// The commands of Flask's applications and blueprints count as one group.
fn group_at(code: &mut Code, at: ExprRef) -> Identity {
    let is_flask_s = matches!(code.expr(at), Expr::Member { name, .. } if name == "cli")
        && code.target(at).is_none();
    if is_flask_s { flask() } else { code.identity(at) }
}

fn flask() -> Identity {
    Identity::Named("flask".into())
}

/// The name in its decorator, or else those that the versions of click make of the function's.
fn names(code: &mut Code, function: SymbolRef) -> Vec<String> {
    if let Some(name) =
        code.annotation(function, "command group").and_then(|it| it.call.argument(0, "name"))
    {
        return Vec::from_iter(code.text(name));
    }
    let dashed: String = code.symbol(function).name.to_lowercase().replace("_", "-").into();
    let short = SUFFIXES.iter().find_map(|it| dashed.strip_suffix(it)).map(String::from);
    short.into_iter().chain([dashed]).collect()
}

fn link(code: &mut Code, out: &mut Output) {
    for call in code.calls().filter(|it| it.name == "invoke" && it.receiver.is_some()) {
        link_invoke(code, out, &call);
    }
}

fn link_invoke(code: &mut Code, out: &mut Output, call: &Call) {
    let at = code.spot(call.at);
    let given = call.argument(0, "cli").or(call.keyword("app"));
    let line = call.argument(1, "args").map(|it| words(code, it)).unwrap_or_default();
    let group = given.map_or_else(flask, |it| group_at(code, it));
    if let Identity::Symbol(function) = group
        && code.annotation(function, "command group").is_some()
    {
        out.call(at, function);
    }
    if given.is_some() || call.keyword("args").is_some() {
        link_subcommands(code, out, at, group, &line);
    }
}

/// Where a computed word may name the subcommand, each one is possible.
fn link_subcommands(code: &mut Code, out: &mut Output, at: Spot, group: Identity, line: &[Word]) {
    let mut pending = vec![(group, Some(line), true)];
    for _ in 0..MAX_GROUPS {
        let Some((group, line, is_sure)) = pending.pop() else { return };
        let members = code.provided(("subcommand", &group));
        let place = line.and_then(|it| place_of_subcommand(members, it));
        let is_open =
            place.is_none() && line.is_none_or(|it| it.iter().any(|it| it.text.is_none()));
        let name = line.zip(place).and_then(|(line, place)| line[place].text.as_deref());
        let is_unique = members.iter().filter(|it| Some(it.text.as_str()) == name).count() == 1;
        // A Typer with one command and no callback runs that command without its name.
        let is_only = matches!(group, Identity::Made(made) if code.call(made).is_some_and(|it| it.name == "Typer"))
            && members.iter().all(|it| it.symbol == members[0].symbol && it.expr.is_none());
        for member in members {
            let (rest, is_sure) = match line.zip(place) {
                _ if member.text.is_empty() || is_only => (line, is_sure),
                Some((line, place)) if Some(member.text.as_str()) == name => {
                    (Some(&line[place + 1..]), is_sure && is_unique)
                }
                _ if is_open => (None, false),
                _ => continue,
            };
            let inner = member.expr.map_or(Identity::Symbol(member.symbol), |it| code.identity(it));
            if member.expr.is_none() {
                out.edge(at, member.symbol, EdgeKind::Calls, is_sure);
            }
            if !code.provided(("subcommand", &inner)).is_empty() {
                pending.push((inner, rest, is_sure));
            }
        }
    }
}

/// In `["--user", "sync", "push"]`, the word after the option is more likely its value.
fn place_of_subcommand(members: &[Provided], line: &[Word]) -> Option<usize> {
    let text = |place: usize| line[place].text.as_deref();
    let places = (0..line.len()).filter(|&at| {
        members.iter().any(|it| !it.text.is_empty() && Some(it.text.as_str()) == text(at))
    });
    places.min_by_key(|&at| {
        at > 0 && text(at - 1).is_some_and(|it| it.starts_with('-') && !it.contains('='))
    })
}
