//! The list of languages, and the handles that it gives out.

use kg_languages::manifests::family_of_manifest;
use kg_languages::{HasSpec, all, families, main_language, named};
use kg_model::{Language, RepoPath};

#[test]
fn each_language_is_stored_by_a_name_of_its_own() {
    for language in all() {
        let json = serde_json::to_string(&language).unwrap();
        assert_eq!(json, format!("\"{language}\""));
        assert_eq!(serde_json::from_str::<Language>(&json).unwrap(), language);
    }
    assert!(serde_json::from_str::<Language>("\"none\"").is_err());
}

#[test]
fn a_language_has_the_specification_of_its_family() {
    for language in all() {
        assert_eq!(main_language(language.family()).family(), language.family(), "{language}");
    }
    assert_eq!((named("tsx").name(), named("vue").family().as_str()), ("typescript", "typescript"));
}

#[test]
fn a_resolved_family_has_its_own_rules_for_dead_code() {
    let outlined = named("lua").family().spec().dead_code;
    for family in families() {
        assert_ne!(
            std::ptr::eq(family.spec().dead_code, outlined),
            family.is_resolved(),
            "{family}"
        );
    }
}

#[test]
fn a_manifest_belongs_to_the_family_that_reads_it() {
    for (path, family) in [
        ("a/Cargo.toml", "rust"),
        ("pyproject.toml", "python"),
        ("requirements-dev.txt", "python"),
        ("composer.json", "php"),
        ("build/compile_commands.json", "c"),
        ("tsconfig.base.json", "typescript"),
        ("Directory.Build.props", "csharp"),
        ("go.work", "go"),
    ] {
        let found = family_of_manifest(&RepoPath::new(path).unwrap());
        assert_eq!(found, Some(named(family).family()), "{path}");
    }
}
