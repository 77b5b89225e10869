//! Repairs the everyday Groovy that the grammar rejects.

use std::sync::LazyLock;

use kg_model::{FileFacts, Language};
use regex::Regex;
use rustc_hash::FxHashMap;

use crate::extract::outline::repair::{Repair, pattern};
use crate::extract::tree::ParseFailure;

static COMMENT_OR_STRING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"//.*|/\*(?s:.*?)\*/|'''(?s:.*?)'''|'(\\.|[^'\\\n])*'|",
        r#""""(?s:.*?)"""|"(\\.|[^"\\\n])*""#,
    ))
});

/// In each match, the first group gives way to the text beside the pattern.
static REPLACEMENTS: LazyLock<[(Regex, &str); 9]> = LazyLock::new(|| {
    [
        // `void add(@Valid Item item)`
        (r"[(,]\s*((?:@[A-Za-z.]+(?:\([^()]*\))?\s+)+)", ""),
        // `void add(final Item item)`
        (r"[(,]\s*(?:@[A-Za-z.]+\s+)*(final)\s", ""),
        // `final total = 1`
        (
            r"(?m)^[ \t]*(?:[a-z]+ )*(final|private|protected|public|static) +[A-Za-z0-9_]+ *=",
            "def",
        ),
        (r"\s(final) (?:def|var) ", ""),
        // `assert isFree(), "message"`, in which the string is blank by now
        (r"(?m)^[ \t]*assert .*(,) +$", ":"),
        // `new HashMap<>()`
        (r"(<>)\(", ""),
        // `each { var -> … }` has a keyword as a name.
        (r"\{ (var) ->", "arg"),
        // `def <T> T first(List<T> all)`
        (r"\s(def) <", ""),
        // `catch (error) {` has no type.
        (r"( catch ?\( ?[A-Za-z0-9_]+\) )\{", "catch(E e)"),
    ]
    .map(|(text, replacement)| (pattern(text), replacement))
});

/// `prices.put name, 1`, with room for a closing parenthesis after it.
static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?m)^[ \t]*[A-Za-z0-9_.]+\.[A-Za-z0-9_]+( )[A-Za-z"'][^\n{}=/]*,[^\n{}=/]*[A-Za-z0-9"')]$"#,
    )
});

static INNER_TYPE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?m)^(?:[ \t]*(    )|[ \t]*(static) )(?:(?:public|protected|private|static|final|abstract) )*",
        r"(?:class|interface|enum|trait) [A-Z][^{};]*\{",
    ))
});

pub(super) fn read(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    let (mut text, code) = (Repair::of(source), Repair::without(&COMMENT_OR_STRING, source));
    for (pattern, replacement) in REPLACEMENTS.iter() {
        for found in pattern.captures_iter(&code).filter_map(|it| it.get(1)) {
            text.blank(found.range());
            text.write(found.start(), replacement);
        }
    }
    for found in COMMAND.captures_iter(source) {
        let (Some(all), Some(gap)) = (found.get(0), found.get(1)) else { continue };
        let has_room = ["\n ", "\n\t", "\n\n"].iter().any(|it| source[all.end()..].starts_with(it));
        if has_room && code.get(all.start()..gap.start()) == source.get(all.start()..gap.start()) {
            text.write(gap.start(), "(");
            text.write(all.end(), ")\n");
        }
    }
    let (mut open, mut inner_blocks) = (Vec::new(), FxHashMap::default());
    for (at, byte) in code.bytes().enumerate() {
        let is_in_list = open.last().is_some_and(|&(_, it)| it != b'{');
        // `check(items.any { it.isFree() })` becomes a sum of `items.any` and the closure.
        if byte == b'{' && is_in_list && follows_member(&code[..at]) {
            text.write(at - 1, "+");
        }
        if b"([{".contains(&byte) {
            open.push((at, byte));
        } else if b")]}".contains(&byte)
            && let Some((start, b'{')) = open.pop()
            && !open.is_empty()
        {
            inner_blocks.insert(start, at);
        }
    }
    // The grammar allows a class in a block but not in a class, so a constructor is put around it.
    for found in INNER_TYPE.captures_iter(&code) {
        let (Some(all), Some(room)) = (found.get(0), found.get(1).or(found.get(2))) else {
            continue;
        };
        if let Some(&end) = inner_blocks.get(&(all.end() - 1))
            && source[end..].starts_with("}\n")
            && source.get(room.range()) == Some(room.as_str())
        {
            text.blank(room.range());
            text.write(room.start(), "A(){");
            text.write(end + 1, "}");
        }
    }
    text.outline(language)
}

/// Whether `before` ends as `items.any ` does.
fn follows_member(before: &str) -> bool {
    let name_start = |it| str::trim_end_matches(it, char::is_alphanumeric);
    before.strip_suffix(' ').is_some_and(|it| name_start(it).ends_with('.'))
}
