//! The XML reports of JaCoCo and Cobertura. No DTD is fetched, and no entity of one is expanded.

use std::borrow::Cow;
use std::io::BufRead;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::{Error, Format, Item, Take, is_nonzero, line_number};

/// What the elements read so far mean for the next ones.
#[derive(Default)]
struct Context {
    package: String,
    sessions: usize,
    first_session: String,
    /// Whether the methods that follow have a file.
    has_source: bool,
    /// Cobertura's method whose first line comes next, and whether it was called.
    method: Option<(String, Option<bool>)>,
    is_in_root_name: bool,
}

/// Tells the format by the first element of a file that starts with `head`.
pub(super) fn format_of(head: &str) -> Result<Format, Error> {
    let mut reader = Reader::from_str(head);
    loop {
        match reader.read_event() {
            Ok(Event::Start(root) | Event::Empty(root)) => {
                // Clover's root is named `coverage` too.
                let is_clover = attribute(&root, "generated").is_some();
                return match root.name().0 {
                    "report" => Ok(Format::Jacoco),
                    "coverage" if !is_clover => Ok(Format::Cobertura),
                    _ => Err(Error::UnknownFormat),
                };
            }
            Ok(Event::Eof) | Err(_) => return Err(Error::Corrupt("it has no element".into())),
            Ok(_) => {}
        }
    }
}

pub(super) fn read(input: impl BufRead, format: Format, take: Take) -> Result<(), Error> {
    let mut reader = Reader::from_reader(input);
    reader.config_mut().expand_empty_elements = true;
    let (mut buffer, mut context, mut depth) = (Vec::new(), Context::default(), 0_usize);
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer);
        let damage = |cause: &dyn std::fmt::Display| {
            Error::Corrupt(format!("{cause} at byte {}", reader.buffer_position()))
        };
        match event.map_err(|cause| damage(&cause))? {
            Event::Start(element) => {
                depth += 1;
                let read = match format {
                    Format::Jacoco => context.read_jacoco(&element, take),
                    _ => context.read_cobertura(&element, take),
                };
                read.ok_or_else(|| damage(&format_args!("a malformed <{}>", element.name().0)))?;
            }
            Event::End(element) => {
                depth = depth.saturating_sub(1);
                context.is_in_root_name = false;
                context.method.take_if(|_| element.name().0 == "method");
            }
            Event::Text(text) if context.is_in_root_name => {
                take(Item::Root(text.xml10_content().trim()));
            }
            Event::Eof if depth > 0 => return Err(damage(&"an unexpected end")),
            Event::Eof => break,
            _ => {}
        }
    }
    if context.sessions == 1 {
        take(Item::Title(&context.first_session));
    }
    Ok(())
}

impl Context {
    fn read_jacoco(&mut self, element: &BytesStart, take: Take) -> Option<()> {
        let value = |name| attribute(element, name);
        match element.name().0 {
            "report" => take(Item::Title(&value("name").unwrap_or_default())),
            "sessioninfo" => {
                self.sessions += 1;
                if self.sessions == 1 {
                    self.first_session = value("id")?.into();
                }
            }
            "package" => self.package = value("name")?.into(),
            "class" => {
                let name = value("sourcefilename");
                self.has_source = name.is_some();
                name.inspect(|name| take(Item::File(&self.path_of(name))));
            }
            "method" => {
                if let Some(line) = value("line").filter(|_| self.has_source) {
                    let line = line_number(&line)?;
                    take(Item::Function { name: &value("name")?, line, has_run: None });
                }
            }
            "sourcefile" => take(Item::File(&self.path_of(&value("name")?))),
            "line" => {
                // `ci` counts the instructions that ran.
                let has_run = is_nonzero(&value("ci")?)?;
                take(Item::Line { line: line_number(&value("nr")?)?, has_run });
            }
            _ => {}
        }
        Some(())
    }

    fn read_cobertura(&mut self, element: &BytesStart, take: Take) -> Option<()> {
        let value = |name| attribute(element, name);
        match element.name().0 {
            "source" => self.is_in_root_name = true,
            "class" => take(Item::File(&value("filename")?)),
            "method" => {
                let has_run = value("hits").and_then(|hits| is_nonzero(&hits));
                self.method = Some((value("name")?.into(), has_run));
            }
            "line" => {
                let line = line_number(&value("number")?)?;
                let method = self.method.take();
                if let Some((name, has_run)) = &method {
                    take(Item::Function { name, line, has_run: *has_run });
                }
                // Istanbul counts a method's calls, and lists its first line only to say where it is.
                if method.is_none_or(|(_, has_run)| has_run.is_none()) {
                    take(Item::Line { line, has_run: is_nonzero(&value("hits")?)? });
                }
            }
            _ => {}
        }
        Some(())
    }

    fn path_of(&self, name: &str) -> String {
        if self.package.is_empty() { name.into() } else { format!("{}/{name}", self.package) }
    }
}

fn attribute<'e>(element: &'e BytesStart, name: &str) -> Option<Cow<'e, str>> {
    element.try_get_attribute(name).ok()??.normalized_value(XmlVersion::Implicit1_0).ok()
}
