//! The program that `manage.py` runs, its commands, and plain classes that it hands to Django.

use kg_languages::python::layout::PythonProject;
use kg_model::{RepoPath, Role};
use kg_resolvers::framework::{Call, Code, Output, Provisions, lists};

/// Folders in which a library keeps a project to try itself out.
const TRIAL_FOLDERS: &str = "test* *_test *_tests example* demo* sandbox* doc docs dev *_template";

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    if code.path().folder().as_str().ends_with("management/commands")
        && let Some(command) = code.member_of(code.module(), "Command")
    {
        provisions.add(("django command", code.path().stem()), command);
    }
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    if code.path().file_name() != "manage.py" || code.role() == Role::Test {
        return;
    }
    let folder = code.path().folder();
    let starts_django = code.calls().any(|it| it.name == "execute_from_command_line");
    if starts_django && (!is_packaged(code, &folder) || is_deployed(code, &folder)) {
        out.application(folder);
    }
}

pub(super) fn link_call(code: &mut Code, call: &Call, out: &mut Output) {
    match (call.name, call.nth(0)) {
        ("call_command", Some(name)) => {
            let text = code.text(name).unwrap_or_default();
            for command in code.provided(("django command", text.as_str())) {
                let handle = code.member_of(command.symbol, "handle");
                let arguments = code.member_of(command.symbol, "add_arguments");
                for run in arguments.into_iter().chain(handle.or(Some(command.symbol))) {
                    out.call(code.spot(name), run);
                }
            }
        }
        ("register_converter", Some(class)) => {
            let Some(converter) = code.function(class) else { return };
            for name in ["to_python", "to_url", "regex"] {
                code.member_of(converter, name).into_iter().for_each(|it| out.keep(converter, it));
            }
        }
        _ => {}
    }
}

fn is_packaged(code: &Code, folder: &RepoPath) -> bool {
    let around = code.layout().all::<PythonProject>().iter();
    let around = around.filter(|it| folder.is_within(&it.folder));
    around.max_by_key(|it| it.folder.as_str().len()).is_some_and(|it| it.is_library)
}

/// A reusable app may have a `manage.py` too, but it has no entry point for a web server.
fn is_deployed(code: &Code, folder: &RepoPath) -> bool {
    code.files_in(folder).map(|it| code.path_of(it)).any(|path| {
        matches!(path.file_name(), "wsgi.py" | "asgi.py")
            && !path.as_str().split('/').any(|part| lists(TRIAL_FOLDERS, part))
    })
}
