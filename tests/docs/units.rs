//! The systemd units of docs/fleet-deployment.md.

use std::process::Command;

use framelab_testkit::{skip, write};

#[test]
fn systemd_knows_every_line_and_a_case_out_of_memory_stops_no_worker() {
    let page =
        std::fs::read_to_string(crate::repository().join("docs/fleet-deployment.md")).unwrap();
    let units = page.split("```ini\n# /etc/systemd/system/").skip(1);
    let units: Vec<_> = units
        .filter_map(|it| it.split("```").next()?.split_once('\n'))
        .collect();
    let workers = Vec::from_iter(units.iter().filter(|(name, _)| name.contains("worker")));
    assert!(
        !workers.is_empty()
            && workers
                .iter()
                .all(|(_, unit)| unit.contains("\nOOMPolicy=continue\n"))
    );
    let dir = tempfile::tempdir().unwrap();
    let files = units
        .iter()
        .map(|(name, unit)| write(dir.path().join(name), unit));
    let Ok(output) = Command::new("systemd-analyze")
        .arg("verify")
        .args(files)
        .output()
    else {
        return skip("systemd-analyze");
    };
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(!said.contains("ignoring"), "{said}");
}
