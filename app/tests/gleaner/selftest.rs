//! `gleaner selftest`

use crate::support::*;

#[test]
fn a_demo_passes_every_check_and_is_timed() {
    let folder = tempfile::tempdir().unwrap();
    succeed(&mut program(folder.path(), "selftest --demo arena --size 64x48 --validate"));

    let report = read_json(&folder.path().join("gleaner-selftest.json"));
    assert_eq!(report["passed"], true);
    let demo = &report["demos"][0];
    assert_eq!(demo["scene"], "demo:arena");
    let checks = demo["checks"].as_array().unwrap();
    assert_eq!(checks.len(), 8 + 2 * rasters().len());
    assert!(
        checks.iter().all(|check| check["passed"] == true && check["compared"].as_u64().unwrap() > 100),
        "{checks:?}"
    );
    assert!(demo["timings"]["every_effect"]["passes"]["shadows"].as_f64().unwrap() > 0.0);
    assert_eq!(demo["timings"]["by_compute_pixels"].as_array().unwrap().len(), 5);
}

#[test]
fn a_run_that_fails_still_leaves_a_report_that_says_why() {
    let folder = tempfile::tempdir().unwrap();
    fails_with(&mut program(folder.path(), "selftest --device 99 --json report.json"), &["there is no device 99"]);

    let report = read_json(&folder.path().join("report.json"));
    assert_eq!(report["passed"], false);
    assert!(report["error"].as_str().unwrap().contains("there is no device 99"));
    assert!(report["devices"][0]["name"].is_string());
}
