//! `audit`: what agents' rule files name that is no longer there, and what the files cost.

mod mentions;
mod presence;

use std::ops::Range;

use kg_model::RepoPath;
use kg_reply::listing::{Row, aligned, by_file, counted};
use kg_reply::{Answer, Bounds, Coverage, Error, Found, Outcome, Typed, estimate_tokens, record};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::mentions::mentions;
use self::presence::{Missing, Presence};
use crate::{Context, Question};

const RULE_FILES: [&str; 8] = [
    "AGENTS.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    "GEMINI.md",
    ".cursorrules",
    ".clinerules",
    ".windsurfrules",
    "copilot-instructions.md",
];
const RULE_FOLDERS: [&str; 5] = [
    "/.claude/rules/",
    "/.clinerules/",
    "/.cursor/rules/",
    "/.github/instructions/",
    "/.windsurf/rules/",
];

/// Find paths and symbols in AGENTS.md, CLAUDE.md and editors' rule files that no longer exist
///
/// Also gives the tokens that each file costs an agent. A name counts as gone only when no code of
/// the checkout has it at all.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct AuditRequest {
    #[command(flatten)]
    #[serde(flatten)]
    bounds: Bounds,
}

#[derive(Debug, Default)]
pub struct Audit {
    /// Each with its tokens.
    files: Vec<(RepoPath, usize)>,
    stale: Vec<Stale>,
    unread: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Stale {
    /// The mention, as it is written.
    id: String,
    file: RepoPath,
    line: u32,
    #[serde(flatten)]
    missing: Missing,
}

impl Question for AuditRequest {
    type Answer = Audit;

    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn answer(&self, context: &Context) -> Result<Audit, Error> {
        let listed = context.project().list_files()?;
        let mut rule_files: Vec<_> = listed.iter().filter(|it| is_rule_file(it)).cloned().collect();
        // An agent also reads those that are ignored, so the answer says that kg did not.
        let at_root = RULE_FILES.into_iter().filter_map(RepoPath::new);
        rule_files.extend(
            at_root.filter(|it| context.project().real_path(it).is_ok_and(|it| it.is_file())),
        );
        rule_files.sort();
        rule_files.dedup();
        let (mut audit, mut named) = (Audit::default(), Vec::new());
        for file in rule_files {
            if !context.admits(&file) {
                let advice = "a `!` rule in .kgignore brings it back";
                audit.unread.push(format!("{file} is ignored, so it was not read; {advice}"));
                continue;
            }
            match context.read_listed(&file) {
                Ok(text) => {
                    named.extend(mentions(&text).into_iter().map(|it| (file.clone(), it)));
                    audit.files.push((file, estimate_tokens(&text)));
                }
                Err(cause) => audit.unread.push(format!("cannot read {file}: {cause}")),
            }
        }
        let presence = Presence::of(context, &listed, named.iter().map(|(_, mention)| mention));
        for (file, mention) in named {
            if let Some(missing) = presence.missing(&file, &mention) {
                audit.stale.push(Stale { id: mention.text, file, line: mention.line, missing });
            }
        }
        Ok(audit)
    }
}

fn is_rule_file(path: &RepoPath) -> bool {
    let rooted = format!("/{path}");
    RULE_FILES.contains(&path.file_name()) || RULE_FOLDERS.iter().any(|it| rooted.contains(it))
}

impl Audit {
    fn tokens(&self) -> usize {
        self.files.iter().map(|(_, tokens)| tokens).sum()
    }
}

impl Answer for Audit {
    fn entries(&self) -> usize {
        self.stale.len()
    }

    fn outcome(&self) -> Outcome {
        Found::sure_if(!self.stale.is_empty()).within(Coverage::default().gaps(self.unread.clone()))
    }

    fn text(&self, page: Range<usize>) -> String {
        let costs =
            self.files.iter().map(|(file, tokens)| [counted(tokens, "token"), file.to_string()]);
        let (files, tokens) =
            (counted(self.files.len(), "rule file"), counted(self.tokens(), "token"));
        let mut text = format!("{files}, {tokens}\n");
        text.extend(aligned(&Vec::from_iter(costs)).iter().map(|row| format!("  {row}\n")));
        text += &format!("{}\n", counted(self.stale.len(), "stale mention"));
        text + &by_file(self.stale[page].iter().map(|it| {
            let nearest = it.missing.nearest.as_ref().map(|it| format!("perhaps {it}"));
            let cells = vec![
                it.id.clone(),
                format!("no such {}", it.missing.kind),
                nearest.unwrap_or_default(),
            ];
            Row { file: &it.file, line: it.line, cells, notes: Vec::new() }
        }))
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        let files = self.files.iter().map(|(file, tokens)| record! { file: file, tokens: tokens });
        record! {
            results: &self.stale[page],
            rule_files: Vec::from_iter(files),
            rule_tokens: self.tokens(),
        }
    }
}
