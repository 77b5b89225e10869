//! Finds the string literal that gives a message, such as `"no rate for land %d"` for `no rate for land 7`.

use rustc_hash::FxHashSet;

use crate::task::Task;

/// The share of a literal's own words that the task must have, in their order.
const MIN_SHARE: f32 = 0.75;
/// So many words in order are no chance, whatever else the literal has.
const SURE_WORDS: usize = 6;
const MIN_WORDS_OF_SENTENCE: usize = 4;

/// The runs of words that a task has.
pub(super) struct Phrases {
    /// Of two words and of three, joined by spaces.
    runs: FxHashSet<String>,
    /// Each message whole, since a short one has no run of three.
    messages: FxHashSet<String>,
}

impl Phrases {
    pub fn of(task: &Task) -> Self {
        let mut runs = FxHashSet::default();
        for text in task.parts.iter().map(|it| &it.0).chain(&task.messages) {
            let words = words(text);
            runs.extend(words.windows(2).chain(words.windows(3)).map(|it| it.join(" ")));
        }
        Self { runs, messages: task.messages.iter().map(|it| words(it).join(" ")).collect() }
    }

    /// How surely a literal on this line gives a part of the task, from 0 to 1.
    pub fn fit(&self, line: &str) -> f32 {
        // A sentence on a line of its own stands in a literal of several lines.
        if line.trim_start().starts_with(char::is_uppercase)
            && !line.contains(['=', ';', '"'])
            && line.split_whitespace().nth(MIN_WORDS_OF_SENTENCE - 1).is_some()
        {
            return self.fit_of_literal(line);
        }
        // An apostrophe may stand inside the other kinds of quotes.
        let Some(quote) = line.chars().find(|it| "\"'`".contains(*it)) else { return 0.0 };
        let literals = line.split(quote).skip(1).step_by(2).filter(|it| it.contains(' '));
        literals.map(|it| self.fit_of_literal(it)).fold(0.0, f32::max)
    }

    fn fit_of_literal(&self, literal: &str) -> f32 {
        let (mut all, mut shared, mut has_run) = (0, 0, false);
        for stretch in between_holes(literal) {
            let own = words(stretch);
            let has = |run: &[String]| self.runs.contains(&run.join(" "));
            let pairs = Vec::from_iter(own.windows(2).map(has));
            let is_in_pair =
                |at: &usize| pairs[at.saturating_sub(1)..pairs.len().min(at + 1)].contains(&true);
            all += if own.len() > 1 { own.len() } else { 0 };
            shared += (0..own.len()).filter(is_in_pair).count();
            has_run |= own.windows(3).any(has) || self.messages.contains(&own.join(" "));
        }
        let is_given = shared >= SURE_WORDS || shared as f32 >= MIN_SHARE * all as f32;
        if has_run && is_given { (shared as f32 / SURE_WORDS as f32).min(1.0) } else { 0.0 }
    }
}

/// Splits at what a format fills in: `%s`, `%(name)s`, `{name}`, `${name}`, `$name` and `\n`.
fn between_holes(literal: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(literal);
    std::iter::from_fn(move || {
        let text = rest?;
        let start = text.find(['%', '{', '$', '\\']);
        rest = start.map(|start| match text[start..].split_at(1) {
            ("{", after) => after.split_once('}').map_or(after, |it| it.1),
            ("\\", after) => after.trim_start_matches(['n', 't', 'r']),
            (_, after) if after.starts_with('{') => after,
            (_, after) => after.trim_start_matches(|it: char| !it.is_whitespace()),
        });
        Some(&text[..start.unwrap_or(text.len())])
    })
}

fn words(text: &str) -> Vec<String> {
    let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
    words.filter(|it| !it.is_empty()).map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_fits_around_its_holes() {
        let task =
            Task::read("It fails\nKeyError: can't find user bob in group 7\nError: bad token");
        let phrases = Phrases::of(&task);
        for line in [
            r#"raise KeyError("can't find user %(name)s in group %d" % x)"#,
            r#"throw new Error(`Can't find user ${a.b} in group ${c}`)"#,
            r#"fail('bad token')"#,
            "  Can't find user {name} in group {id}.",
        ] {
            assert!(phrases.fit(line) > 0.0, "{line}");
        }
        for line in [
            r#"# can't"#,
            r#"log("can't find user settings for this host")"#,
            r#"log("find user")"#,
            "can.t(find, user)",
        ] {
            assert_eq!(phrases.fit(line), 0.0, "{line}");
        }
    }
}
