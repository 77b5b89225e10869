//! The paths and symbols that a rule file names: in code spans, links and `@` imports.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

#[derive(Debug, PartialEq)]
pub(super) struct Mention {
    pub line: u32,
    pub text: String,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Form {
    /// It can be nothing but a path.
    Link,
    /// It has a slash, like a path, a branch or a package.
    Slashed,
    /// A name, a chain of names, or a file's name.
    Name,
}

pub(super) fn mentions(markdown: &str) -> Vec<Mention> {
    let (mut found, mut is_in_block) = (Vec::new(), false);
    for (event, span) in Parser::new(markdown).into_offset_iter() {
        let named: Vec<_> = match &event {
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
                is_in_block = matches!(event, Event::Start(_));
                continue;
            }
            Event::Code(code) => in_code(code).into_iter().collect(),
            Event::Start(Tag::Link { dest_url, .. }) => {
                let path = dest_url.split(['#', '?']).next().filter(|path| is_path(path));
                path.map(|path| (path, Form::Link)).into_iter().collect()
            }
            Event::Text(text) if !is_in_block => {
                let imports = text.split_whitespace().filter_map(|word| word.strip_prefix('@'));
                let imports = imports.map(|path| path.trim_end_matches(['.', ',']));
                imports
                    .filter(|it| is_path(it) && it.ends_with(".md"))
                    .map(|it| (it, Form::Link))
                    .collect()
            }
            _ => continue,
        };
        let line = || markdown[..span.start].matches('\n').count() as u32 + 1;
        found.extend(named.into_iter().map(|(text, form)| Mention {
            line: line(),
            text: text.into(),
            form,
        }));
    }
    found
}

pub(super) fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn in_code(code: &str) -> Option<(&str, Form)> {
    let is_position = |rest: &str| rest.starts_with(|it: char| it.is_ascii_digit());
    let code = code.split_once(':').filter(|(_, rest)| is_position(rest)).map_or(code, |it| it.0);
    if code.contains('/') {
        return (is_path(code) && !code.starts_with('/')).then_some((code, Form::Slashed));
    }
    let (name, is_called) = code.strip_suffix("()").map_or((code, false), |name| (name, true));
    let has_hump = name
        .as_bytes()
        .windows(2)
        .any(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase());
    // A word in capitals is more often a variable of the environment.
    let is_code = is_called
        || has_hump
        || name.contains(['_', '.', ':']) && name.contains(char::is_lowercase);
    let parts = || name.split("::").flat_map(|part| part.split('.'));
    let is_chain =
        parts().all(|it| it.chars().all(is_in_name) && it.starts_with(|it: char| !it.is_numeric()));
    (is_code && is_chain).then_some((name, Form::Name))
}

/// Not a URL, a glob, a placeholder or a command.
fn is_path(text: &str) -> bool {
    text.contains(is_in_name)
        && !text.contains("...")
        && text.chars().all(|it| is_in_name(it) || matches!(it, '/' | '.' | '-'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_looks_like_a_path_or_a_symbol_is_a_mention() {
        let markdown = "`src/a.py:3` `Cart.total()` `run` `run()` `a::b` `PATH` `NODE_ENV` `v1.2` `npm test`\n\
                        `src/*.py` `<name>/x.rs` `/etc/hosts` [a](https://a.example/b) [b](docs/b.md#c) @c.md @me\n\
                        ```\n`in_block` @d.md\n```\n";
        let found: Vec<_> =
            mentions(markdown).into_iter().map(|it| format!("{} {}", it.line, it.text)).collect();
        assert_eq!(
            found,
            ["1 src/a.py", "1 Cart.total", "1 run", "1 a::b", "2 docs/b.md", "2 c.md"]
        );
    }
}
