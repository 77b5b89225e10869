//! Markdown: headings, each with its first paragraph, and links to other Markdown files.

use kg_model::facts::Expr;
use kg_model::{FileFacts, SymbolIx, SymbolKind};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::extract::outline::sheet::{MAX_SECTIONS, Sheet};
use crate::extract::text;
use crate::markdown::MARKDOWN;

pub(crate) fn read(source: &str) -> FileFacts {
    let mut sheet = Sheet::new(MARKDOWN, source);
    let mut open = Vec::<(_, SymbolIx)>::new();
    let mut title = None::<String>;
    let options = Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_HEADING_ATTRIBUTES
        | Options::ENABLE_TABLES;
    for (event, span) in Parser::new_ext(source, options).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { .. }) => title = Some(String::new()),
            Event::Text(part) | Event::Code(part) => title.iter_mut().for_each(|it| *it += &part),
            Event::SoftBreak => title.iter_mut().for_each(|it| it.push(' ')),
            Event::End(TagEnd::Heading(level)) => {
                let title = title.take().unwrap_or_default();
                if text::signature(&title).is_empty() || sheet.facts.symbols.len() > MAX_SECTIONS {
                    continue;
                }
                let line = sheet.lines.line(span.start as u32);
                while let Some((_, closed)) = open.pop_if(|(outer, _)| *outer >= level) {
                    sheet.facts[closed].end_line = sheet.facts[closed].start_line.max(line - 1);
                }
                let parent = open.last().map_or(SymbolIx::MODULE, |(_, parent)| *parent);
                let (name, rest) = ((title.as_str(), span.start), span.start..source.len());
                let section = sheet.declare(SymbolKind::Section, name, rest, parent);
                sheet.facts.description_mut(section).signature =
                    format!("{} {}", "#".repeat(level as usize), sheet.facts[section].name);
                open.push((level, section));
            }
            Event::Start(Tag::Paragraph) => {
                let owner = open.last().map_or(SymbolIx::MODULE, |(_, section)| *section);
                if sheet.facts.description(owner).doc.is_empty() {
                    sheet.facts.description_mut(owner).doc =
                        text::doc(source.get(span).unwrap_or_default().lines());
                }
            }
            Event::Start(Tag::Link { dest_url, .. }) => {
                if let Some(path) = linked_page(&dest_url) {
                    let page = sheet.facts.add_expr(Expr::Module(path.replace("%20", " ").into()));
                    sheet.import(page, span.start, true);
                }
            }
            _ => {}
        }
    }
    sheet.facts
}

fn linked_page(url: &str) -> Option<&str> {
    let path = url.split(['#', '?']).next()?;
    let is_page = [".md", ".markdown", ".mdx"].iter().any(|it| path.ends_with(it));
    (is_page && !path.contains(':') && !path.starts_with('/')).then_some(path)
}
