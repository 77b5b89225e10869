//! `kg setup`: tells an MCP client of kg, in that client's own file.

mod clients;
mod entry;
mod hooks;
mod json;
mod note;
mod preview;
mod toml;

use std::fs;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use kg_project::writer;
use kg_reply::{Answer, Error, ErrorKind, Outcome, Typed, record};
use schemars::JsonSchema;
use serde::Serialize;
use similar::DiffTag;

use self::clients::{Client, Scope};
use self::hooks::HookFile;

const BOM: &str = "\u{feff}";
/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Connect an agent or an editor: add kg to its MCP servers
///
/// Every other key and comment of its file stays. So do the flags and settings that you gave kg there,
/// a wrapper command of your own, and a different server named kg.
#[derive(Debug, clap::Args)]
pub struct SetupRequest {
    /// The client
    client: Client,
    /// Write the file of this checkout, or your own for all checkouts [default: project, where the client has one]
    #[arg(long)]
    scope: Option<Scope>,
    /// Also put a short note on using kg into the file that the client reads: CLAUDE.md, GEMINI.md or AGENTS.md
    #[arg(long)]
    note: bool,
    /// Also add hooks, which tell the agent what an edit has broken and which tests to run
    #[arg(long)]
    hooks: bool,
    /// Take kg and its hooks out again; with --note, the note too
    #[arg(long)]
    remove: bool,
    /// Only show what would change
    #[arg(long)]
    dry_run: bool,
}

pub struct SetUp {
    edits: Vec<Edit>,
    is_dry_run: bool,
    next_steps: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Edit {
    path: String,
    changed: bool,
    /// Without lines of context or values that were there before, which may be secrets.
    diff: String,
    #[serde(skip)]
    file: PathBuf,
    #[serde(skip)]
    before: Option<String>,
    #[serde(skip)]
    text: String,
    #[serde(skip)]
    is_script: bool,
    /// The file held only kg's hooks.
    #[serde(skip)]
    is_removal: bool,
}

impl SetupRequest {
    pub fn run(&self, root: &Path) -> Result<SetUp, Error> {
        let place = self.client.place(self.scope, root)?;
        let mut next_steps = Vec::new();
        let plan = |present: &serde_json::Value| {
            let (change, remarks) = entry::plan(present, &place, root, self.remove)?;
            next_steps.extend(remarks);
            Ok(change)
        };
        let is_toml = place.file.extension().is_some_and(|it| it == "toml");
        let within = (place.scope == Scope::Project).then_some(root);
        // Gemini CLI keeps its servers and its hooks in one file.
        let (shared, apart): (Vec<_>, Vec<_>) =
            self.hook_files(root)?.into_iter().partition(|it| it.path == place.file);
        let mut edits = vec![Edit::of(&place.file, within, |text| {
            let text = match is_toml {
                true => toml::with_entry(text, place.section, plan),
                false => json::with_entry(text, place.section, plan),
            };
            shared.iter().try_fold(text?, |text, file| file.changed(&text, !self.remove))
        })?];
        for file in &apart {
            let within = (file.scope == Scope::Project).then_some(root);
            let edit = Edit::of(&file.path, within, |text| file.changed(text, !self.remove))?;
            let is_removal = edit.changed && edit.text.trim_start_matches(BOM).is_empty();
            edits.push(Edit { is_script: file.is_script(), is_removal, ..edit });
        }
        if self.note {
            edits.push(Edit::of(&root.join(self.client.note_file()), Some(root), |text| {
                note::with_note(text, !self.remove)
            })?);
        }
        if !self.dry_run {
            save(&edits, root)?;
        }
        if !self.remove {
            next_steps.push(self.client.next_step().to_owned());
            let for_hooks = hooks::next_step(self.client).filter(|_| self.hooks);
            next_steps.extend(for_hooks.map(String::from));
            let has_note = fs::read_to_string(root.join(self.client.note_file()))
                .is_ok_and(|it| note::is_in(&it));
            let offer = format!(
                "agents use kg more with a short note in {}; --note adds one",
                self.client.note_file()
            );
            next_steps.extend((!self.note && !has_note).then_some(offer));
        }
        Ok(SetUp { edits, is_dry_run: self.dry_run, next_steps })
    }

    fn hook_files(&self, root: &Path) -> Result<Vec<HookFile>, Error> {
        let mut files = hooks::files(self.client, self.scope, root);
        if self.hooks && !self.remove && files.is_empty() {
            return Err(hooks::unsupported());
        }
        files.retain(|file| if self.remove { file.mentions_kg() } else { self.hooks });
        Ok(files)
    }
}

impl Edit {
    /// `change` sees neither a byte order mark nor carriage returns, and both are kept.
    fn of(
        path: &Path,
        within: Option<&Path>,
        change: impl FnOnce(&str) -> Result<String, String>,
    ) -> Result<Self, Error> {
        let file = real(path, MAX_LINKS);
        if within.is_some_and(|root| !file.starts_with(root)) {
            return Err(unusable(
                path,
                "it leads out of the checkout",
                "remove the link, or use --scope user",
            ));
        }
        let before = match fs::read_to_string(&file) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            read => Some(read.map_err(|cause| {
                unusable(path, cause, "make it a UTF-8 file that you may read")
            })?),
        };
        let saved = before.as_deref().unwrap_or_default();
        let (bom, body) = saved.strip_prefix(BOM).map_or(("", saved), |body| (BOM, body));
        let plain = body.replace("\r\n", "\n");
        let after = change(&plain).map_err(|problem| {
            unusable(
                path,
                problem,
                "nothing was changed; edit the file by hand, and run this again",
            )
        })?;
        let mut diff = preview::of(&plain, &after);
        if path.extension().is_none_or(|it| it != "md") {
            diff = preview::without_values(&diff, &plain, &after);
        }
        let text = format!("{bom}{}", with_line_ends_of(body, &plain, &after));
        let path = path.display().to_string();
        Ok(Self {
            path,
            changed: after != plain,
            diff,
            file,
            before,
            text,
            is_script: false,
            is_removal: false,
        })
    }
}

fn save(edits: &[Edit], root: &Path) -> Result<(), Error> {
    let advice = "that file is as it was; check its permissions, and run this again";
    let changed =
        edits.iter().filter(|edit| edit.changed && !edit.is_removal).map(|edit| writer::Edit {
            path: &edit.file,
            old: edit.before.as_deref().map(str::as_bytes),
            new: edit.text.as_bytes(),
        });
    let changed: Vec<_> = changed.collect();
    for (edit, outcome) in changed.iter().zip(writer::apply(&changed)?) {
        outcome.map_err(|cause| unusable(edit.path, cause, advice))?;
    }
    for Edit { file, before, is_script, is_removal, .. } in edits.iter().filter(|it| it.changed) {
        let outcome = match (is_removal, is_script) {
            (true, _) => writer::remove_own(file, before.as_deref().unwrap_or_default().as_bytes())
                .map(|()| remove_empty_folders(file, root)),
            (false, true) => writer::make_executable(file),
            (false, false) => Ok(()),
        };
        outcome.map_err(|cause| unusable(file, cause, advice))?;
    }
    Ok(())
}

/// Such as `.github/hooks`, which setting up may have made. Outside the checkout, a folder may be one
/// that the client or the user expects.
fn remove_empty_folders(file: &Path, root: &Path) {
    let mut folders = file.ancestors().skip(1).take_while(|it| it.starts_with(root) && *it != root);
    let _ = folders.try_for_each(fs::remove_dir);
}

/// A line that `after` shares with `plain` ends as it does in `saved`. A new one ends as the first.
fn with_line_ends_of(saved: &str, plain: &str, after: &str) -> String {
    let [saved, plain, after] =
        [saved, plain, after].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let end = if saved.first().is_some_and(|it| it.ends_with("\r\n")) { "\r\n" } else { "\n" };
    let steps = similar::capture_diff_slices(Default::default(), &plain, &after);
    let parts = steps.iter().map(|step| match step.as_tag_tuple() {
        (DiffTag::Equal, old, _) => saved[old].concat(),
        (_, _, new) => after[new].concat().replace('\n', end),
    });
    parts.collect()
}

/// Follows symlinks, even to a file that is not there yet, so that a linked dotfile stays a link.
fn real(path: &Path, links_left: usize) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| {
        let Some((folder, name)) = path.parent().zip(path.file_name()) else { return path.into() };
        match fs::read_link(path) {
            Ok(target) if links_left > 0 => real(&folder.join(target), links_left - 1),
            _ => real(folder, links_left).join(name),
        }
    })
}

fn unusable(path: &Path, problem: impl std::fmt::Display, advice: &str) -> Error {
    Error::new(ErrorKind::Failed, format!("cannot change {}: {problem}", path.display()))
        .with_advice(advice)
}

impl Answer for SetUp {
    fn entries(&self) -> usize {
        self.edits.len()
    }

    fn outcome(&self) -> Outcome {
        Outcome::done()
    }

    fn text(&self, page: Range<usize>) -> String {
        let edits =
            self.edits[page].iter().map(|Edit { path, changed, diff, is_removal, .. }| {
                match (changed, self.is_dry_run) {
                    (false, _) => format!("{path} needs no change\n"),
                    (true, true) if *is_removal => format!("would remove {path}\n"),
                    (true, false) if *is_removal => format!("removed {path}\n"),
                    (true, true) => format!("would change {path}\n{diff}"),
                    (true, false) => format!("changed {path}\n"),
                }
            });
        edits.chain(self.next_steps.iter().map(|step| format!("{step}\n"))).collect()
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! {
            results: &self.edits[page],
            dry_run: self.is_dry_run,
            next_steps: &self.next_steps,
        }
    }
}
