//! Asks each language's runner how to run the selected test files.

use std::cell::OnceCell;
use std::sync::Arc;

use kg_languages::runners::{Invocation, Runners, SelectedCase, SelectedTest, TestProject};
use kg_languages::testing::TestSymbol;
use kg_model::RepoPath;
use kg_reply::Error;

use super::TestFile;
use super::test_code::TestCode;
use crate::{Context, shipped};

/// A file, the file that declares it as a module, and the line there.
type Submodule = (RepoPath, RepoPath, u32);

/// Reads from the graph only if a runner asks, since most need only manifests.
struct Checkout<'a> {
    context: &'a Context,
    tests: &'a [TestFile],
    submodules: OnceCell<Result<Arc<Vec<Submodule>>, Error>>,
    test_code: OnceCell<Result<TestCode, Error>>,
}

/// One for each of `tests`, or `None` where no manifest names a runner.
pub(super) fn invocations(
    context: &Context,
    tests: &[TestFile],
) -> Result<Vec<Option<Invocation>>, Error> {
    let checkout =
        Checkout { context, tests, submodules: OnceCell::new(), test_code: OnceCell::new() };
    let mut runners = Runners::new(&checkout);
    let invocations = Vec::from_iter(tests.iter().map(|test| {
        let TestFile { family, file, name, is_doctest, tests, whole_file, .. } = test;
        let cases = tests.iter().filter(|_| !whole_file);
        let cases = Vec::from_iter(cases.map(|it| SelectedCase {
            qualified_name: &it.name,
            line: it.line,
            kind: it.kind,
        }));
        let (family, is_doctest, cases) = (*family, *is_doctest, &cases);
        runners.invocation(&SelectedTest { family, file, nearest: name, is_doctest, cases })
    }));
    checkout.submodules.into_inner().transpose()?;
    checkout.test_code.into_inner().transpose()?;
    Ok(invocations)
}

impl TestProject for Checkout<'_> {
    fn text(&self, path: &RepoPath) -> Option<String> {
        self.context.read_admitted(path).ok()
    }

    fn files_in(&self, folder: &RepoPath) -> Vec<RepoPath> {
        let entries = std::fs::read_dir(folder.on_disk(self.context.root())).into_iter().flatten();
        let files = entries.flatten().filter(|it| it.file_type().is_ok_and(|it| it.is_file()));
        let mut paths =
            Vec::from_iter(files.filter_map(|it| folder.join(it.file_name().to_str()?)));
        paths.sort();
        paths
    }

    fn declared_at(&self, path: &RepoPath) -> Option<(RepoPath, u32)> {
        let all = self.submodules.get_or_init(|| self.context.cached_tuples(shipped::SUBMODULES));
        let all = all.as_ref().ok()?;
        let (file, parent, line) = all[..all.partition_point(|it| it.0 <= *path)].last()?;
        (file == path).then(|| (parent.clone(), *line))
    }

    fn symbols(&self, path: &RepoPath) -> Vec<TestSymbol<'_>> {
        let code = self.test_code.get_or_init(|| {
            let mut code = TestCode::default();
            code.read(self.context, self.tests.iter().map(|test| &test.file))?;
            Ok(code)
        });
        let symbols = code.iter().flat_map(|code| code.of(path));
        let symbols = symbols.map(|it| TestSymbol {
            name: &it.name,
            kind: it.kind,
            flags: it.flags,
            is_test: true,
            overrides: false,
        });
        symbols.collect()
    }
}
