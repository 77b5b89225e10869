//! `subprocess.run([sys.executable, "-m", "shop"])`, and the same with a script's path or a console script.

use kg_languages::python::layout::PythonProject;
use kg_model::{EdgeKind, Role, SymbolRef};
use kg_resolvers::framework::{Call, Code, Framework, Output, lists};

use super::{Word, nearest, paths, words};
use crate::python::commands;

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "subprocess",
    families: &["python"],
    packages: &["subprocess", "runpy", "asyncio", "os"],
    link,
    ..Framework::BLANK
};

const STARTERS: &str = "run call check_call check_output Popen getoutput getstatusoutput system \
    create_subprocess_exec create_subprocess_shell run_module run_path";
/// Words that may stand before the program, and the options among them that take a value.
const LAUNCHERS: &str = "python python3* uv poetry pdm pipenv coverage run";
const VALUED_OPTIONS: &str = "-W -X";

fn link(code: &mut Code, out: &mut Output) {
    let is_test = code.role() == Role::Test;
    for call in code.calls().filter(|it| is_test && lists(STARTERS, it.name)) {
        let path = code.import_path(call.callee).unwrap_or_default();
        if lists("subprocess.* runpy.* os.system asyncio.create_subprocess_*", &path) {
            link_start(code, out, &call);
        }
    }
}

fn link_start(code: &mut Code, out: &mut Output, call: &Call) -> Option<()> {
    let line = match call.name {
        "create_subprocess_exec" => call.positional().map(|it| Word::of(code, it)).collect(),
        _ => words(code, call.argument(0, "args")?),
    };
    let (mut rest, mut is_module) = (&line[..], call.name == "run_module");
    let (word, arguments) = loop {
        let (word, after) = rest.split_first()?;
        rest = after;
        match word.as_str() {
            "-c" => return None,
            "-m" => is_module = true,
            text if lists(VALUED_OPTIONS, text) => rest = rest.get(1..)?,
            text if text.starts_with('-') || lists(LAUNCHERS, text) => is_module = false,
            _ if is_interpreter(code, word, after) => {}
            _ => break (word, after),
        }
    };
    let started = match is_module {
        true => {
            let name = word.text.as_deref()?;
            Vec::from_iter(
                code.module_named(&format!("{name}.__main__")).or(code.module_named(name)),
            )
        }
        false if let Some(function) = console_script(code, word) => vec![function],
        // In another folder, `main.py` is not the project's.
        false
            if word.text.is_some()
                && call.keyword("cwd").is_some_and(|it| !paths::is_in_checkout(code, it)) =>
        {
            return None;
        }
        false => {
            let files =
                paths::candidates(code, word).into_iter().filter_map(|it| code.file_at(&it));
            files.map(SymbolRef::module_of).collect()
        }
    };
    let spot = code.spot(call.at);
    started.iter().for_each(|&it| out.edge(spot, it, EdgeKind::Calls, started.len() == 1));
    if let [program] = started[..] {
        commands::link_program(code, out, spot, program, arguments);
    }
    Some(())
}

/// `sys.executable`, or anything computed that `-m` follows.
fn is_interpreter(code: &mut Code, word: &Word, after: &[Word]) -> bool {
    let value = code.follow(word.at);
    let is_executable = |it| code.import_path(it).is_some_and(|it| it == "sys.executable");
    word.text.is_none()
        && ([word.at, value].into_iter().any(is_executable)
            || after.first().is_some_and(|it| it.as_str() == "-m"))
}

fn console_script(code: &mut Code, word: &Word) -> Option<SymbolRef> {
    let projects = code.layout().all::<PythonProject>().iter();
    let all = projects.flat_map(|project| {
        let named = project.scripts.iter().filter(|(name, _)| name == word.as_str());
        named.map(|(_, target)| (&project.folder, target))
    });
    let (module, function) = nearest(code, all)?.split_once(':')?;
    let module = code.module_named(module)?;
    function.split('.').try_fold(module, |holder, name| code.member_of(holder, name))
}
