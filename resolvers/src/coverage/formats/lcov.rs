//! LCOV tracefiles, in the forms of version 1 and version 2.
//!
//! The `lcov` crate is not used, because it refuses the `BRDA` lines of coverage.py and the records
//! that version 2 added.

use std::io::BufRead;

use rustc_hash::FxHashMap;

use super::{Error, Item, Take, for_each_line, is_nonzero, line_number};

const MALFORMED: &str = "a malformed record";

/// The part of a tracefile from `SF` to `end_of_record`.
#[derive(Default)]
struct Section {
    /// The functions by name, or by number in version 2. Namesakes are listed in order.
    functions: FxHashMap<String, Vec<Declared>>,
}

struct Declared {
    line: u32,
    /// coverage.py writes `FN:first,last,name`. It takes a function for called if any of those
    /// lines ran, even `def one(): return 1` on import.
    is_count_from_lines: bool,
    is_counted: bool,
}

pub(super) fn read(input: impl BufRead, take: Take) -> Result<(), Error> {
    let mut section = None::<Section>;
    for_each_line(input, |line| {
        let (kind, fields) = line.split_once(':').unwrap_or((line, ""));
        match (kind, &mut section) {
            _ if line.starts_with('#') => {}
            ("TN", _) if kind != line => take(Item::Test(test_name(fields))),
            ("SF", None) if kind != line => {
                take(Item::File(fields));
                section = Some(Section::default());
            }
            ("SF", Some(_)) if kind != line => {
                return Err("a file that starts before the last one ends");
            }
            ("end_of_record", Some(_)) => section = None,
            _ if kind == line || !kind.bytes().all(|it| it.is_ascii_uppercase()) => {
                return Err(MALFORMED);
            }
            (_, Some(section)) => section.add(kind, fields, take).ok_or(MALFORMED)?,
            (_, None) => return Err("a record outside any file"),
        }
        Ok(())
    })?;
    match section {
        Some(_) => Err(Error::Corrupt("its last file has no end_of_record".into())),
        None => Ok(()),
    }
}

/// `lcov --diff` appends `,diff` to a name.
fn test_name(fields: &str) -> &str {
    fields.strip_suffix(",diff").unwrap_or(fields).trim()
}

impl Section {
    fn add(&mut self, kind: &str, fields: &str, take: Take) -> Option<()> {
        let first_two = || {
            let (first, rest) = fields.split_once(',')?;
            Some((first, rest.split(',').next()?))
        };
        match kind {
            "DA" => {
                let (line, count) = first_two()?;
                take(Item::Line { line: line_number(line)?, has_run: is_nonzero(count)? });
            }
            "FN" => {
                let (line, rest) = fields.split_once(',')?;
                let ranged = rest.split_once(',').filter(|(last, _)| line_number(last).is_some());
                let (name, line) = (ranged.map_or(rest, |(_, name)| name), line_number(line)?);
                take(Item::Function { name, line, has_run: None });
                self.declare(name, line, ranged.is_some());
            }
            "FNDA" => {
                let (count, name) = fields.split_once(',')?;
                let has_run = is_nonzero(count)?;
                let mut namesakes = self.functions.get_mut(name).into_iter().flatten();
                if let Some(function) = namesakes.find(|it| !it.is_counted) {
                    function.is_counted = true;
                    if !function.is_count_from_lines {
                        take(Item::Function { name, line: function.line, has_run: Some(has_run) });
                    }
                }
            }
            "FNL" => {
                let (number, line) = first_two()?;
                self.declare(number, line_number(line)?, true);
            }
            "FNA" => {
                let (number, rest) = fields.split_once(',')?;
                let (name, line) = (rest.split_once(',')?.1, self.functions.get(number)?[0].line);
                take(Item::Function { name, line, has_run: None });
            }
            _ => {}
        }
        Some(())
    }

    fn declare(&mut self, name: &str, line: u32, is_count_from_lines: bool) {
        let declared = Declared { line, is_count_from_lines, is_counted: false };
        self.functions.entry(name.into()).or_default().push(declared);
    }
}
