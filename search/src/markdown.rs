//! The sections of a Markdown file.

use kg_languages::HasSpec;
use kg_model::RepoPath;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// A heading and its text, up to the next heading of any level.
#[derive(Debug, PartialEq, Eq)]
pub struct Section<'a> {
    /// Empty for the text before the first heading.
    pub title: String,
    /// The titles above it, outermost first, joined by ` > `.
    pub trail: String,
    pub start_line: u32,
    pub end_line: u32,
    /// Without the heading.
    pub text: &'a str,
}

pub fn is_markdown(path: &RepoPath) -> bool {
    kg_languages::language_of(path).is_some_and(|it| it.spec().files.is_prose)
}

pub fn sections(text: &str) -> Vec<Section<'_>> {
    // The level, title and bytes of each heading, after one that stands for the top of the file.
    let (mut headings, mut is_in_heading) = (vec![(usize::MAX, String::new(), 0..0)], false);
    let parser = Parser::new_ext(
        text,
        Options::ENABLE_YAML_STYLE_METADATA_BLOCKS | Options::ENABLE_HEADING_ATTRIBUTES,
    );
    for (event, range) in parser.into_offset_iter() {
        match (event, headings.last_mut()) {
            (Event::Start(Tag::Heading { level, .. }), _) => {
                is_in_heading = true;
                headings.push((level as usize, String::new(), range));
            }
            (Event::End(TagEnd::Heading(_)), _) => is_in_heading = false,
            (Event::Text(part) | Event::Code(part), Some(last)) if is_in_heading => last.1 += &part,
            _ => {}
        }
    }
    let lines_in = |text: &str| text.bytes().filter(|&byte| byte == b'\n').count() as u32;
    let (mut sections, mut above, mut line) = (Vec::new(), Vec::<(usize, &str)>::new(), 1);
    for (at, (level, title, heading)) in headings.iter().enumerate() {
        let end = headings.get(at + 1).map_or(text.len(), |next| next.2.start);
        let whole = &text[heading.start..end];
        above.retain(|(outer, _)| outer < level);
        if !whole.trim().is_empty() {
            sections.push(Section {
                title: title.trim().to_owned(),
                trail: Vec::from_iter(above.iter().map(|it| it.1)).join(" > "),
                start_line: line,
                end_line: line + lines_in(whole.trim_end()),
                text: text[heading.end.min(end)..end].trim(),
            });
        }
        above.push((*level, title.trim()));
        line += lines_in(whole);
    }
    sections
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_nest_and_a_comment_in_code_is_none() {
        let text = "intro\n\n# One\n```sh\n# not a heading\n```\n\nTwo `x`\n---\nbody\n# Three\n";
        let found = sections(text).into_iter().map(|it| {
            format!(
                "{}-{} {}/{} {:?}",
                it.start_line,
                it.end_line,
                it.trail,
                it.title,
                it.text.lines().next()
            )
        });
        assert_eq!(
            Vec::from_iter(found),
            [
                "1-1 / Some(\"intro\")",
                "3-6 /One Some(\"```sh\")",
                "8-10 One/Two x Some(\"body\")",
                "11-11 /Three None"
            ]
        );
    }
}
