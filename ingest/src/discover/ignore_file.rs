//! One file of rules in git's syntax.

use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::{Pattern, wildmatch};

#[derive(Clone)]
pub(super) struct IgnoreFile {
    /// The length of the path of the file's folder. Every path that is matched starts with that
    /// folder.
    base: usize,
    case: Case,
    patterns: Vec<Pattern>,
}

impl IgnoreFile {
    pub fn new(text: &str, base: usize, ignores_case: bool) -> Self {
        // Add a line end, because git drops a final CR even where no LF follows it.
        let text = format!("{text}\n");
        let patterns = gix_ignore::parse(text.as_bytes(), false).map(|(pattern, ..)| pattern);
        let case = if ignores_case { Case::Fold } else { Case::Sensitive };
        Self { base, case, patterns: patterns.collect() }
    }

    /// Whether the last rule that matches ignores `path`. `None` if no rule matches.
    pub fn ignores(&self, path: &[u8], is_folder: bool) -> Option<bool> {
        let matches = self.matcher(path, is_folder);
        self.patterns.iter().rfind(|pattern| matches(pattern)).map(|it| !it.is_negative())
    }

    /// A copy of these rules without the ones that ignore `folder`.
    pub fn unignoring(&self, folder: &[u8]) -> Self {
        let matches = self.matcher(folder, true);
        let kept = self.patterns.iter().filter(|it| it.is_negative() || !matches(it));
        Self { patterns: kept.cloned().collect(), ..*self }
    }

    fn matcher(&self, path: &[u8], is_folder: bool) -> impl Fn(&Pattern) -> bool {
        let path = &path[self.base..];
        let name = path.iter().rposition(|&byte| byte == b'/').map(|slash| slash + 1);
        let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
        move |pattern| {
            pattern.matches_repo_relative_path(path.into(), name, Some(is_folder), self.case, mode)
        }
    }
}
