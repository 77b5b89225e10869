//! ERB: Ruby between `<%` and `%>`, in any text.

use std::ops::Range;

use kg_model::{FileFacts, Flags, Language};

use super::{FAMILY, semantics, walk};
use crate::extract::occurrences::{Syntax, occurrences_in};
use crate::extract::tree::ParseFailure;
use crate::rewriting::Rewriting;
use crate::spec::{Dialect, FilePatterns, LanguageSpec, Parser, Reader};

pub(crate) static SPEC: LanguageSpec = LanguageSpec {
    name: "erb",
    graph_name: "erb",
    is_code: true,
    family: &FAMILY,
    files: FilePatterns::with_extensions(&["erb"]),
    reader: Reader {
        parser: if cfg!(feature = "lang-ruby") { Parser::Own } else { Parser::LeftOut },
        branches: &[],
        query: "",
        read,
        flags: |_, _| Flags::NONE,
        name_after: None,
        text_syntax: None,
    },
    rules: &semantics::RULES,
    dialect: Dialect::NONE,
    rewriting: Rewriting::by_grammar(&[]),
};

fn read(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    let (mut code, mut markup) = (String::with_capacity(source.len()), String::new());
    let mut after_tag = 0;
    for (whole, inside) in tags(source) {
        // The line break ends the last tag's statement, and a comment in it.
        if inside.start > code.len() {
            code.push('\n');
        }
        code.extend(std::iter::repeat_n(' ', inside.start - code.len()));
        code += &source[inside];
        markup += &source[after_tag..whole.start];
        after_tag = whole.end;
        markup.extend(source[whole].chars().map(|it| if it == '\n' { it } else { ' ' }));
    }
    code.extend(std::iter::repeat_n('\n', source.len() - code.len()));
    markup += &source[after_tag..];
    let mut facts = walk::read_embedded(language, source, &code)?;
    // The walk saw the markup in pieces, and a tag may stand in the middle of a `<script>`.
    facts.occurrences.extend(occurrences_in(Syntax::Markup, &markup));
    facts
        .occurrences
        .sort_unstable_by_key(|it| (it.position.line, it.word, it.setting, it.position));
    facts.occurrences.dedup_by_key(|it| (it.position.line, it.word, it.setting));
    Ok(facts)
}

/// Each tag, and the code in it. A comment has none, and a tag that is never closed ends with the file.
fn tags(source: &str) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let mut start = at + source[at..].find("<%")?;
        // `<%%` prints `<%`.
        while source[start..].starts_with("<%%") {
            start += 2 + source[start + 2..].find("<%")?;
        }
        let rest = &source[start + 2..];
        let (length, closer) = match rest.find("%>") {
            Some(length) => (length, 2),
            None => (rest.len(), 0),
        };
        at = start + 2 + length + closer;
        let inside = if rest.starts_with('#') { "" } else { &rest[..length] };
        let code = inside.trim_start_matches(['=', '-']);
        let from = start + 2 + inside.len() - code.len();
        Some((start..at, from..from + code.trim_end_matches(['-', '=']).len()))
    })
}
