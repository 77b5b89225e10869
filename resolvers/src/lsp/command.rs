//! Parses the value of `--lsp` into a program and its arguments.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::str::FromStr;

use kg_languages::HasSpec;
use kg_languages::tools::{LanguageServer, SearchPath, executable};
use kg_model::{Family, Language};

use super::{Fault, known};

/// How to start one server. Parsed from `[LANGUAGE=]PROGRAM [ARGUMENT…]`, which is split into
/// words and never given to a shell.
#[derive(Clone, Debug)]
pub struct ServerCommand {
    program: PathBuf,
    arguments: Vec<String>,
    family: Option<Family>,
    known: Option<&'static LanguageServer>,
    /// Takes the place of `PATH`, so that the server finds no interpreter in the checkout either.
    search_path: Option<OsString>,
}

impl ServerCommand {
    /// The known server for `family`, if one is on `PATH` and outside `root`, which is canonical.
    pub fn installed(family: Family, root: &Path) -> Option<Self> {
        Self::among(&SearchPath::outside(root), family)
    }

    pub fn among(programs: &SearchPath, family: Family) -> Option<Self> {
        family.spec().tools.servers.iter().find_map(|known| {
            Some(Self {
                program: programs.find(known.program).filter(|it| (known.works)(it))?,
                arguments: known.arguments.iter().map(|&word| word.to_owned()).collect(),
                family: Some(family),
                known: Some(known),
                search_path: Some(programs.variable()),
            })
        })
    }

    /// The program that [`ServerCommand::installed`] looks for first.
    pub fn usual_program(family: Family) -> &'static str {
        family.spec().tools.servers.first().map_or("", |known| known.program)
    }

    pub fn program(&self) -> &Path {
        &self.program
    }

    pub fn name(&self) -> String {
        let file_name = self.program.file_name().unwrap_or_default().to_string_lossy();
        self.known.map_or_else(|| file_name.into_owned(), |known| known.program.to_owned())
    }

    /// `None` when only trying the server can tell.
    pub fn family(&self) -> Option<Family> {
        self.family
    }

    pub(super) fn known(&self) -> Option<&'static LanguageServer> {
        self.known
    }

    /// The server runs in `root`, but its program is looked up from where the user is.
    pub(super) fn in_folder(&self, root: &Path) -> Result<Command, Fault> {
        let program = if self.program.components().count() > 1 {
            std::path::absolute(&self.program).map_err(|cause| Fault::Absent(cause.to_string()))?
        } else {
            search_folders().find_map(|folder| executable(&folder, &self.program)).ok_or_else(
                || Fault::Absent("it is not on PATH; install it, or give its path".to_owned()),
            )?
        };
        let mut command = Command::new(program);
        command.args(&self.arguments).current_dir(root);
        command.envs(self.search_path.iter().map(|folders| ("PATH", folders)));
        Ok(command)
    }
}

impl FromStr for ServerCommand {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let prefixed = typed.split_once('=').and_then(|(language, rest)| {
            Some((Some(Language::parse(language.trim())?.family()), rest))
        });
        let (family, line) = prefixed.unwrap_or((None, typed));
        let mut words = shell_words::split(line).map_err(|cause| cause.to_string())?;
        if words.first().is_none_or(String::is_empty) {
            return Err("the command is empty; give `auto`, or a server such as `gopls`".to_owned());
        }
        // Any word may name a known server, as in `npx pyright-langserver --stdio`.
        let named = |word: &String| {
            known::all()
                .find(|(_, it)| Path::new(word).file_stem().is_some_and(|stem| stem == it.program))
        };
        if let Some((_, known)) = words.last().and_then(named) {
            words.extend(known.arguments.iter().map(|&word| word.to_owned()));
        }
        let (served, known) = words.iter().find_map(named).unzip();
        let (program, family) = (words.remove(0).into(), family.or(served));
        Ok(Self { program, arguments: words, family, known, search_path: None })
    }
}

/// The absolute entries of `PATH`. A relative entry could find a program inside the untrusted
/// checkout.
fn search_folders() -> impl Iterator<Item = PathBuf> {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    folders.into_iter().filter(|folder| folder.is_absolute())
}

#[cfg(test)]
mod tests {
    use kg_languages::named;

    use super::*;

    fn parsed(typed: &str) -> (String, Vec<String>, Option<Family>) {
        let command: ServerCommand = typed.parse().unwrap();
        (command.name(), command.arguments, command.family)
    }

    #[test]
    fn a_known_server_brings_its_language_and_its_arguments() {
        let pyright = |arguments: &[&str]| {
            let arguments = arguments.iter().map(|&word| word.to_owned()).collect();
            ("pyright-langserver".to_owned(), arguments, Some(named("python").family()))
        };
        assert_eq!(parsed("'/my tools/pyright-langserver'"), pyright(&["--stdio"]));
        assert_eq!(parsed("npx pyright-langserver"), pyright(&["pyright-langserver", "--stdio"]));
        assert_eq!(parsed("pyright-langserver --other"), pyright(&["--other"]));
    }

    #[test]
    fn words_stay_text_and_only_a_language_is_a_prefix() {
        let words = ["--log=$HOME;", "`id`"].map(String::from).to_vec();
        assert_eq!(parsed("serve --log=$HOME; `id`"), ("serve".to_owned(), words, None));
        assert_eq!(parsed("javascript=vtsls").2, Some(named("typescript").family()));
        for bad in ["", "  ", "go=", "serve 'open"] {
            assert!(bad.parse::<ServerCommand>().is_err(), "{bad}");
        }
    }
}
