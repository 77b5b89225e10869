//! Puts each question on record, for `kg stats`.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::{Duration, SystemTime};

use kg_model::RepoPath;
use kg_project::UsageRecord;
use kg_reply::{Answer, Page, estimate_tokens};
use serde_json::Value;

use super::Context;

/// The files of a longer reply are not worth a second pass over all of it.
const MAX_ENTRIES_SIZED: usize = 10_000;

impl Context {
    /// `replied` is `None` for a question that failed.
    pub(crate) fn record_use(&self, tool: &str, replied: Option<(&dyn Answer, &Page)>) {
        if self.settings().stats == Some(false) {
            return;
        }
        let micros = self.asked_at().elapsed().as_micros().try_into().unwrap_or(u64::MAX);
        let used = UsageRecord {
            time: now(),
            tool: tool.to_owned(),
            micros,
            failed: replied.is_none(),
            tokens: replied.map_or(0, |(_, page)| estimate_tokens(&page.text) as u64),
            file_bytes: replied
                .map_or(0, |(answer, page)| self.bytes_behind(answer, &page.entries)),
        };
        if let Err(error) = self.project().record_use(&used) {
            tracing::debug!("cannot record the question: {error}");
        }
    }

    fn bytes_behind(&self, answer: &dyn Answer, page: &Range<usize>) -> u64 {
        let json = answer.fields(page.start..page.end.min(page.start + MAX_ENTRIES_SIZED));
        let results = json["results"].as_array().into_iter().flatten();
        let files: BTreeSet<_> =
            results.filter_map(|it| it.get("file").and_then(Value::as_str)).collect();
        let size = |file| RepoPath::new(file)?.on_disk(self.root()).symlink_metadata().ok();
        files.into_iter().filter_map(size).filter(|it| it.is_file()).map(|it| it.len()).sum()
    }
}

/// `DeadCodeRequest` is `dead_code`.
pub fn tool_name(request: &str) -> String {
    let words = request.trim_end_matches("Request").chars().flat_map(|letter| {
        letter.is_uppercase().then_some('_').into_iter().chain([letter.to_ascii_lowercase()])
    });
    words.skip(1).collect()
}

/// In seconds since 1970.
pub(crate) fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().as_ref().map_or(0, Duration::as_secs)
}
