//! The settings that people wrote for release 7a0f7ac keep their values.

use std::fs;

use kg_project::{CycleLevel, Options, Project};

const KG_TOML: &str = include_str!("../../cli/tests/evidence/7a0f7ac/kg.toml");
const USER_FILE: &str = include_str!("../../cli/tests/evidence/7a0f7ac/config.toml");

#[test]
fn every_key_of_both_files_is_read() {
    let (root, home) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let options = Options { kg_home: Some(home.path().into()), ..Options::default() };
    let project = Project::open(Some(root.path()), &options).unwrap();
    fs::write(home.path().join("config.toml"), USER_FILE).unwrap();
    let user = project.settings().unwrap();
    assert_eq!((user.budget, user.wait), (Some(6000), Some(9)));
    assert_eq!((user.all_tools, user.stats), (Some(true), Some(false)));
    assert_eq!(user.log_file, Some(home.path().join("kg.log")));
    assert_eq!(user.otlp_endpoint.as_deref(), Some("http://collector.invalid:4318"));

    fs::write(root.path().join("kg.toml"), KG_TOML).unwrap();
    let (config, settings) = (project.config().unwrap(), project.settings().unwrap());
    assert_eq!((settings.budget, settings.wait), (Some(5000), Some(7)));
    // The keys that the baseline of the same project does not show.
    let (forbid, cycles) = (&config.check.forbid[0], &config.check.no_cycles[0]);
    assert!(forbid.allow_type_only && cycles.type_only && cycles.deferred);
    assert!(matches!(cycles.among, CycleLevel::Files));
    assert_eq!((cycles.paths.len(), cycles.exclude.len()), (1, 1));
    assert_eq!(config.dead_code.library, Some(false));
}
