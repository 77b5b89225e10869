//! Each language has its own functions that reach a module's names by text.

use crate::check::link;

/// The functions that may reach any name of their module.
fn reflecting(project: &str) -> Vec<String> {
    let linked = link(project);
    linked.links.liveness_facts.escapes.iter().map(|&(from, ..)| linked.name(from)).collect()
}

#[test]
fn python_runs_text_as_code_with_exec_and_eval() {
    let project = "
=== a.py
def executes(text): exec(text)
def evaluates(text): eval(text)
def prints(text): print(text)
";
    assert_eq!(reflecting(project), ["executes", "evaluates"]);
}

#[test]
fn in_php_exec_starts_a_program_and_dir_opens_a_folder() {
    let project = "
=== a.php
<?php
class Folder {}
function shell($text) { exec($text); }
function query($db, $text) { $db->exec($text); }
function lists(Folder $folder) { dir($folder); }
function evaluates($text) { eval($text); }
";
    assert_eq!(reflecting(project), ["evaluates"]);
}

#[test]
fn in_ruby_exec_starts_a_program() {
    let project = "
=== a.rb
def shell(text) = exec(text)
def evaluates(text) = eval(text)
";
    assert_eq!(reflecting(project), ["evaluates"]);
}
