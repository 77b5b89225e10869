//! `kg setup`: tells an MCP client of kg, in that client's own file.

mod clients;
mod json;
mod note;
mod toml;

use std::fs;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use kg_queries::{Answer, Error, ErrorKind, Fields, Verdict};
use schemars::JsonSchema;
use serde::Serialize;
use similar::TextDiff;

use self::clients::{Client, Scope};

const BOM: &str = "\u{feff}";

/// Connect an agent or an editor: add kg to its MCP servers
///
/// Every other key and comment of its file stays. So do the flags and settings that you gave kg there.
#[derive(Debug, clap::Args)]
pub struct SetupRequest {
    /// The client
    client: Client,
    /// Write the file of this checkout, or your own for all checkouts [default: project, where the client has one]
    #[arg(long)]
    scope: Option<Scope>,
    /// Also put a short note on using kg into AGENTS.md
    #[arg(long)]
    note: bool,
    /// Take kg out again; with --note, the note too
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
    /// Without lines of context, which may hold other servers' secrets.
    diff: String,
    #[serde(skip)]
    file: PathBuf,
    #[serde(skip)]
    text: String,
}

impl SetupRequest {
    pub fn run(&self, root: &Path) -> Result<SetUp, Error> {
        let place = self.client.place(self.scope, root)?;
        let entry = (!self.remove).then(|| place.entry(root));
        let is_toml = place.file.extension().is_some_and(|it| it == "toml");
        let within = (place.scope == Scope::Project).then_some(root);
        let mut edits = vec![Edit::of(&place.file, within, |text| match is_toml {
            true => toml::with_entry(text, place.section, entry.as_ref()),
            false => json::with_entry(text, place.section, entry.as_ref()),
        })?];
        if self.note {
            edits.push(Edit::of(&root.join(note::FILE), Some(root), |text| {
                note::with_note(text, !self.remove)
            })?);
        }
        for edit in edits.iter().filter(|edit| edit.changed && !self.dry_run) {
            edit.save().map_err(|cause| unusable(&edit.file, cause, "check its permissions"))?;
        }
        let mut next_steps = Vec::new();
        if !self.remove {
            next_steps.push(self.client.next_step().to_owned());
            let has_note =
                fs::read_to_string(root.join(note::FILE)).is_ok_and(|it| note::is_in(&it));
            let offer =
                format!("agents use kg more with a short note in {}; --note adds one", note::FILE);
            next_steps.extend((!self.note && !has_note).then_some(offer));
        }
        Ok(SetUp { edits, is_dry_run: self.dry_run, next_steps })
    }
}

impl Edit {
    /// `change` sees neither a byte order mark nor carriage returns, and both are kept.
    fn of(
        path: &Path,
        within: Option<&Path>,
        change: impl FnOnce(&str) -> Result<String, String>,
    ) -> Result<Self, Error> {
        let file = real(path);
        if within.is_some_and(|root| !file.starts_with(root)) {
            return Err(unusable(
                path,
                "it leads out of the checkout",
                "remove the link, or use --scope user",
            ));
        }
        let before = match fs::read_to_string(&file) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => String::new(),
            read => read
                .map_err(|cause| unusable(path, cause, "make it a UTF-8 file that you may read"))?,
        };
        let (bom, body) =
            before.strip_prefix(BOM).map_or(("", before.as_str()), |body| (BOM, body));
        let plain = body.replace("\r\n", "\n");
        let after = change(&plain).map_err(|problem| {
            unusable(path, problem, "nothing was changed; mend it, and run this again")
        })?;
        let diff =
            TextDiff::from_lines(&plain, &after).unified_diff().context_radius(0).to_string();
        let text = format!(
            "{bom}{}",
            after.replace('\n', if body.contains("\r\n") { "\r\n" } else { "\n" })
        );
        Ok(Self { path: path.display().to_string(), changed: after != plain, diff, file, text })
    }

    fn save(&self) -> io::Result<()> {
        let folder = self.file.parent().unwrap_or(&self.file);
        fs::create_dir_all(folder)?;
        let mut draft =
            tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        if let Ok(present) = fs::metadata(&self.file) {
            draft.as_file().set_permissions(present.permissions())?;
        }
        draft.write_all(self.text.as_bytes())?;
        draft.as_file().sync_all()?;
        Ok(draft.persist(&self.file).map(drop)?)
    }
}

/// Follows the symlinks of as much of `path` as exists, so that a linked dotfile stays a link.
fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match path.parent().zip(path.file_name()) {
        Some((folder, name)) => real(folder).join(name),
        None => path.to_owned(),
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

    fn verdict(&self) -> Verdict {
        Verdict::Ok
    }

    fn text(&self, page: Range<usize>) -> String {
        let edits = self.edits[page].iter().map(|Edit { path, changed, diff, .. }| {
            match (changed, self.is_dry_run) {
                (false, _) => format!("{path} needs no change\n"),
                (true, true) => format!("would change {path}\n{diff}"),
                (true, false) => format!("changed {path}\n"),
            }
        });
        edits.chain(self.next_steps.iter().map(|step| format!("{step}\n"))).collect()
    }

    fn json(&self, page: Range<usize>) -> Fields {
        Fields::results(&self.edits[page])
            .with("dry_run", self.is_dry_run)
            .with("next_steps", &self.next_steps)
    }
}
