//! The profiles of `go test -coverprofile`, with lines such as `example.com/shop/tax.go:3.17,5.2 1 0`.

use std::io::BufRead;

use super::{Error, Item, Take, for_each_line, is_nonzero, line_number};

pub(super) const HEADER: &str = "mode:";

pub(super) fn read(input: impl BufRead, take: Take) -> Result<(), Error> {
    let mut last_path = String::new();
    for_each_line(input, |line| {
        // Profiles that were joined with `cat` repeat the header.
        if let Some(mode) = line.strip_prefix(HEADER) {
            let is_known = ["set", "count", "atomic"].contains(&mode.trim());
            return is_known.then_some(()).ok_or("an unknown mode");
        }
        let (path, block) = block_of(line).ok_or("a malformed block")?;
        if path != last_path {
            path.clone_into(&mut last_path);
            take(Item::File(path));
        }
        take(block);
        Ok(())
    })
}

fn block_of(line: &str) -> Option<(&str, Item<'static>)> {
    let place = |text: &str| {
        let (line, column) = text.split_once('.')?;
        Some((line_number(line)?, column.parse().ok()?))
    };
    let (path, rest) = line.rsplit_once(':')?;
    let mut fields = rest.split(' ');
    let (start, end) = fields.next()?.split_once(',')?;
    let (start, end, has_run) = (place(start)?, place(end)?, is_nonzero(fields.nth(1)?)?);
    let is_whole = fields.next().is_none() && start.0 <= end.0 && !path.is_empty();
    is_whole.then_some((path, Item::Block { start, end, has_run }))
}
