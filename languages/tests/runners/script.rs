use super::Project;

const SUITE: &str = r#"
const ran = (name) => console.log(`ran:${name};`);
describe("Cart (big)", () => {
  it("costs $1.50 [net]+ isn't `a`/b?", () => ran("costs"));
  it("adds", function () { ran("adds"); });
  it("adds twice", () => ran("no"));
  describe("empty", () => {
    for (const n of [1, 2]) it(`holds ${n}`, () => ran("holds" + n));
  });
});
describe("Tax", () => { it("adds up", () => ran("no")); });
"#;
const SELECTED: [&str; 2] =
    ["test/a.test.js|<describe Cart big>.<it costs $1 50 [net]+ isn't a/b?>", "test/b.test.js"];

fn with_suite(script: &str, head: &str) -> Project {
    Project::new(&format!(
        "=== package.json\n{{\"scripts\": {{\"test\": \"{script}\"}}}}
=== test/a.test.js\n{head}{SUITE}\n=== test/b.test.js\n{head}\nit('whole', () => console.log('ran' + ':b;'))"
    ))
}

#[test]
fn jest_vitest_and_mocha_filter_by_titles_and_leave_whole_files_whole() {
    let more =
        "|<describe Cart big>.<it adds>|<describe Cart big>.<describe empty>.<it holds ${n}>";
    for script in ["jest", "vitest --globals", "mocha"] {
        let selected = [&format!("{}{more}", SELECTED[0]), SELECTED[1]];
        with_suite(script, "").runs("jest", &selected, "adds b costs holds1 holds2");
    }
}

#[test]
fn node_filters_by_a_test_s_own_title() {
    let project = with_suite("node --test", "const { describe, it } = require('node:test');");
    project.runs("jest", &SELECTED, "b costs");
    let project = Project::new(
        "=== package.json\n{}\n=== a.test.js\nimport { test } from 'node:test'
test('outer', async (t) => {\n await t.test('inner', () => {})\n})\ntest('shared', (t) => more(t))\ntest('plain', (t) => t.diagnostic('a'))",
    );
    for case in ["<test outer>", "<test outer>.<test inner>", "<test shared>"] {
        assert_eq!(project.commands(&[&format!("a.test.js|{case}")]), ["node --test a.test.js"]);
    }
    assert_eq!(
        project.commands(&["a.test.js|<test plain>"]),
        ["node --test '--test-name-pattern=^(plain)$' a.test.js"]
    );
}

#[test]
fn a_title_that_the_runner_may_see_otherwise_selects_its_file() {
    for (source, case) in [
        ("it.each([1])('adds %i', () => {})", "<it adds %i>"),
        (r"it('it\'s', () => {})", r"<it it\'s>"),
        ("it(`a ${b}`, () => {})", "<it a ${b}>"),
        ("import { it } from './own'\nit('a', () => {})", "<it a>"),
        ("describe(Cart.name, () => {})", "<describe Cart name>"),
        ("it('key REDACTEDXX', () => {})", "<it key REDACTEDXX>"),
    ] {
        let project = Project::new(&format!(
            "=== package.json\n{{\"scripts\": {{\"test\": \"mocha\"}}}}\n=== a.test.js\n{source}"
        ));
        assert_eq!(
            project.commands(&[&format!("a.test.js|{case}")]),
            ["npx --no -- mocha a.test.js"]
        );
    }
    let project = Project::new(
        "=== package.json\n{\"scripts\": {\"test\": \"mocha\"}}\n=== .mocharc.yml\ngrep: slow\ninvert: true\n=== a.test.js\nit('a', () => {})",
    );
    assert_eq!(project.commands(&["a.test.js|<it a>"]), ["npx --no -- mocha a.test.js"]);
}

#[test]
fn playwright_starts_at_its_configuration_and_takes_lines() {
    let project = Project::new(
        "=== package.json\n{\"scripts\": {\"test\": \"jest\"}}
=== web/playwright.config.js\nmodule.exports = { testDir: './e2e', reporter: 'line' }
=== web/e2e/own.js\nexports.test = require('@playwright/test').test.extend({})
=== web/e2e/[id] (a).spec.js
const { test } = require('./own')
test.describe('cart', () => {
  test(
    'adds',
    async () => console.log('ran:adds;'))
  test('drops', async () => console.log('ran:no;'))
})
test.describe('tax', () => {
  test('rate', async () => console.log('ran:rate;'))
})
=== web/e2e/b.spec.js
const { test } = require('./own')
test('b', async () => console.log('ran:b;'))
",
    );
    let selected = [
        "web/e2e/[id] (a).spec.js|<describe cart>.<test adds>|<describe tax>",
        "web/e2e/b.spec.js",
    ];
    project.runs("jest", &selected, "adds b rate");
}
