//! The small maps in `tests/cases/tmx`, against the values in `expected.json`.

use crate::common::*;

fn load_cases() -> Vec<(String, serde_json::Value)> {
    read_json(&project_path("tests/cases/tmx/expected.json"))
        .as_object()
        .expect("an object")
        .clone()
        .into_iter()
        .collect()
}

#[test]
fn every_case_has_expected_values_or_is_rejected() {
    let directory = copy_to_temp_dir("tests/cases/tmx");
    for (name, case) in load_cases() {
        let output = run_tilewright(directory.path(), &["convert", &name, "out.json", "--encoding", "csv"]);
        if let Some(error_phrases) = case["refuse"].as_array() {
            assert_eq!(output.status.code(), Some(1), "{name}");
            for phrase in error_phrases.iter().filter_map(|phrase| phrase.as_str()).chain([name.as_str(), "line"]) {
                assert!(
                    stderr_text(&output).to_lowercase().contains(&phrase.to_lowercase()),
                    "{name}: {}",
                    stderr_text(&output)
                );
            }
            continue;
        }
        assert!(output.status.success(), "{name}: {}", stderr_text(&output));
        let actual = read_json(&directory.path().join("out.json"));
        for (path, expected) in case["expect"].as_object().expect("an object") {
            let actual_value = json_at(&actual, path);
            assert!(
                actual_value == expected
                    || actual_value.as_f64().is_some_and(|number| Some(number) == expected.as_f64()),
                "{name}: {path} is {actual_value}, not {expected}"
            );
        }
    }
}

#[test]
fn every_case_saves_byte_for_byte() {
    let directory = copy_to_temp_dir("tests/cases/tmx");
    for (name, _) in load_cases().iter().filter(|(_, case)| case["refuse"].is_null()) {
        assert_succeeds(directory.path(), &["convert", name, "out.tmx"]);
        assert_eq!(read_bytes(&directory.path().join("out.tmx")), read_bytes(&directory.path().join(name)), "{name}");
    }
}
