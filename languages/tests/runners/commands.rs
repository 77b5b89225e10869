use super::Project;

/// A file with 30 tests of long names, of which all but the last are selected.
fn file(number: usize) -> (String, String) {
    let names = Vec::from_iter((0..30).map(|it| format!("test_{it}_{}", "long".repeat(10))));
    let path = format!("tests/{}/test_{number}.py", "deep".repeat(30));
    let source: String = names.iter().map(|it| format!("def {it}(): pass\n")).collect();
    (format!("=== {path}\n{source}"), format!("{path}|{}", names[..29].join("|")))
}

#[test]
fn a_long_selection_falls_back_to_files_and_then_to_several_commands() {
    for (files, commands, has_cases) in [(40, 1, true), (500, 2, false)] {
        let (sources, selected): (String, Vec<_>) = (0..files).map(file).unzip();
        let printed =
            Project::new(&sources).commands(&Vec::from_iter(selected.iter().map(String::as_str)));
        assert_eq!((printed.len(), printed[0].contains("::")), (commands, has_cases));
        assert!(printed.iter().all(|it| it.len() < 64_000));
        let all = printed.join(" ") + " ";
        for number in 0..files {
            let count = |end: &str| all.matches(&format!("/test_{number}.py{end}")).count();
            assert!(matches!((count(" "), count("::")), (1, 0) | (0, 29)), "{number}");
        }
    }
}
