//! Importing coverage reports, and what is left of them after edits and later imports.

mod attribution;
mod paths;
mod refusals;
mod storage;
mod tools;

use std::fs;
use std::path::Path;

use kg_model::FileIx;
use kg_resolvers::coverage::{Error, Importer, ReportSummary};
use kg_resolvers::ladder::EvidenceStore;

use crate::check::Linked;

const SHOP: &str = "
=== shop/cart.py
RATE = 2


def total(items):
    count = len(items)
    return count * RATE


def refund():
    return 0
=== shop/tax.py
def levy():
    return 1
=== tests/test_cart.py
def test_total():
    assert total([]) == 0


def test_refund():
    assert refund() == 0
";

/// The executable lines of `shop/cart.py`.
const CART_LINES: &[u32] = &[1, 4, 5, 6, 9, 10];

/// One section of an LCOV file.
fn section(test: &str, path: &str, lines: &[u32], run: &[u32]) -> String {
    let lines = lines.iter().map(|line| format!("DA:{line},{}\n", u8::from(run.contains(line))));
    format!("TN:{test}\nSF:{path}\n{}end_of_record\n", String::from_iter(lines))
}

fn cart(test: &str, run: &[u32]) -> String {
    section(test, "shop/cart.py", CART_LINES, run)
}

/// An LCOV file in which each test of [`SHOP`] runs its function.
fn shop_report() -> String {
    cart("", &[1, 4, 9]) + &cart("test_total", &[5, 6]) + &cart("test_refund", &[10])
}

#[derive(Clone, Copy, Default)]
struct Options<'a> {
    prefix: Option<&'a str>,
    test: Option<&'a str>,
    file_name: Option<&'a str>,
}

impl Linked {
    fn import_files(
        &self,
        store: &mut EvidenceStore,
        reports: &[impl AsRef<Path>],
        options: Options,
    ) -> Result<Vec<ReportSummary>, Error> {
        let path = |file: FileIx| self.checkout.files[file.index()].path.as_str();
        let (ladder, text) = (self.ladder(), |file| self.texts.get(path(file)).cloned());
        let mut importer = Importer::new(&ladder, &self.checkout.layout, &text);
        let added =
            reports.iter().map(|it| importer.add(it.as_ref(), options.prefix, options.test));
        let summaries = added.collect::<Result<_, _>>()?;
        importer.finish().record(store);
        Ok(summaries)
    }

    fn import_with(
        &self,
        store: &mut EvidenceStore,
        report: impl AsRef<[u8]>,
        options: Options,
    ) -> Result<ReportSummary, Error> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(options.file_name.unwrap_or("report"));
        fs::write(&path, report).unwrap();
        Ok(self.import_files(store, &[path], options)?.remove(0))
    }

    #[track_caller]
    fn import(&self, store: &mut EvidenceStore, report: impl AsRef<[u8]>) -> ReportSummary {
        self.import_with(store, report, Options::default()).unwrap()
    }

    #[track_caller]
    fn imported(&self, report: impl AsRef<[u8]>) -> EvidenceStore {
        let mut store = EvidenceStore::default();
        self.import(&mut store, report);
        store
    }

    /// The error for a report, which must leave the store empty.
    #[track_caller]
    fn refusal(&self, report: impl AsRef<[u8]>) -> String {
        let mut store = EvidenceStore::default();
        let error = self.import_with(&mut store, report, Options::default()).unwrap_err();
        assert!(store.is_empty() && !error.advice().is_empty());
        error.to_string()
    }

    /// A line for each symbol with coverage whose path starts with `folder`.
    fn covered(&self, store: &EvidenceStore, folder: &str) -> String {
        let coverage = self.ladder().coverage(store);
        let rows = coverage.symbols.iter().map(|it| {
            let tests = it.tests.iter().map(|&at| coverage.tests[at as usize]);
            let mut notes: Vec<_> = tests
                .map(|test| match self.name(test).as_str() {
                    "<module>" => self.checkout.files[test.file.index()].path.to_string(),
                    name => name.into(),
                })
                .collect();
            notes.extend(it.ran_outside_tests.then(|| "outside".into()));
            notes.extend((!it.is_current).then(|| format!("edited {:?}", it.new_lines)));
            let (path, notes) = (self.path(it.symbol), notes.join(", "));
            format!("{path} {}/{} {notes}", it.lines_run, it.lines).trim_end().to_owned() + "\n"
        });
        rows.filter(|row| row.starts_with(folder)).collect()
    }
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut packer, bytes).unwrap();
    packer.finish().unwrap()
}
