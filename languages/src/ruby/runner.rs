//! RSpec, Rails' runner and plain minitest.

use kg_model::{Flag, RepoPath, SymbolIx};

use crate::conventions::lists;
use crate::runners::{
    Invocation, Parsed, Runners, SelectedTest, as_arguments, below, escaped, path_argument,
};

/// Loads the files that lead the arguments. minitest runs their tests at exit, with the other arguments.
const LOAD_FILES: &str = r#"require ARGV.shift while ARGV[0]&.start_with?("./")"#;
const HELPERS: [&str; 4] = ["test_helper.rb", "helper.rb", "minitest_helper.rb", "spec_helper.rb"];
/// Requiring one of these runs the tests at exit.
const STARTERS: [&str; 4] = ["/autorun", "test/unit", "test-unit", "rails/test_help"];

impl Runners<'_> {
    pub(super) fn ruby(&mut self, test: &SelectedTest) -> Option<Invocation> {
        let gemfile = self.nearest(test.file, &["Gemfile"]);
        let bundler: &[&str] = if gemfile.is_some() { &["bundle", "exec"] } else { &[] };
        let (project, manifest) = gemfile.or_else(|| self.nearest(test.file, &["Rakefile"]))?;
        let source = self.text(test.file).unwrap_or_default();
        let has_rspec = source.contains("RSpec")
            || manifest.contains("rspec")
            || self.text_in(&project, ".rspec").is_some();
        let is_minitest = !source.contains("RSpec") && !test.file.stem().ends_with("_spec")
            || !has_rspec && (source.contains("minitest") || manifest.contains("minitest"));
        let path = path_argument(&project, test.file);
        if !is_minitest {
            let lines =
                self.name_cases(test, line).map(|it| vec![format!("{path}:{}", it.join(":"))]);
            let words = [bundler, &["rspec"]].concat();
            return Some(Invocation::with_path(project, &words, test.file).narrowed(lines));
        }
        if self.text_in(&project, "bin/rails").is_some() {
            let lines = self
                .name_cases(test, |file, case| line(file, case).filter(|_| is_case(file, case)));
            let lines = lines.map(|it| vec![format!("{path}:{}", it.join(":"))]);
            let invocation = Invocation::with_path(project, &["bin/rails", "test"], test.file);
            // Once a command has a line, Rails runs only the tests that are written in its files,
            // and none that they inherit.
            return Some(invocation.filtered(lines, |_, lines| as_arguments(lines)));
        }
        Some(self.minitest(test, project, bundler))
    }

    fn minitest(&mut self, test: &SelectedTest, project: RepoPath, bundler: &[&str]) -> Invocation {
        let path = below(&project, test.file);
        let tests = if path.starts_with("spec/") { "-Ispec" } else { "-Itest" };
        let words = [bundler, &["ruby", "-Ilib", tests]].concat();
        let selects = vec![format!("./{path}")];
        let mut texts = Vec::from_iter(self.text(test.file));
        texts.extend(
            HELPERS.iter().filter_map(|name| self.nearest(test.file, &[name])).map(|it| it.1),
        );
        // Where the Rakefile loads minitest, running the file alone would run no test, and succeed.
        let invocation = match texts.iter().any(|text| STARTERS.iter().any(|it| text.contains(it)))
        {
            true => Invocation::new(project, &words, selects, |files| match files {
                [_] => as_arguments(files),
                _ => as_arguments(&[&["-e", LOAD_FILES], files].concat()),
            }),
            false => {
                let words =
                    [&words[..], &["-e", r#"require "minitest/autorun""#, "-e", LOAD_FILES]]
                        .concat();
                Invocation::new(project, &words, selects, as_arguments)
            }
        };
        invocation.filtered(self.name_cases(test, method_pattern), |files, patterns| {
            [files, vec!["-n".into(), format!("/({})$/", patterns.join("|"))]].concat()
        })
    }
}

fn is_case(file: &Parsed, at: SymbolIx) -> bool {
    file.facts[at].flags.has(Flag::TestCase)
}

/// The line that selects it. Shared examples, and the tests that a method declares, run elsewhere
/// than they are written.
fn line(file: &Parsed, case: SymbolIx) -> Option<String> {
    let is_in_place = file.path(case).into_iter().all(|at| {
        let symbol = &file.facts[at];
        match file.title(at) {
            // Runners differ in which line of a long header they take.
            Some(title) => {
                !file.facts.spelled_name(title.callee).is_some_and(|it| it.starts_with("shared_"))
                    && (at != case || symbol.start_line == symbol.position.line)
            }
            None => symbol.kind.is_type() != (at == case),
        }
    });
    is_in_place.then(|| file.facts[case].position.line.to_string())
}

/// The end of the name of the test's method. `test "adds up"` makes `test_adds_up`, and `it "adds up"`
/// makes `test_0001_adds up`.
fn method_pattern(file: &Parsed, case: SymbolIx) -> Option<String> {
    let symbol = Some(&file.facts[case]).filter(|_| is_case(file, case))?;
    let Some(title) = file.title(case) else { return Some(escaped(&symbol.name)) };
    let is_known = lists("it specify test", file.facts.spelled_name(title.callee)?);
    let words = title.text.filter(|it| is_known && it.is_ascii())?.split_whitespace().map(escaped);
    Some(Vec::from_iter(words).join("[ _]+"))
}
