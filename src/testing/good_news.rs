//! Claims that no rule has the wording for.

use super::verify::check;
use super::*;
use crate::esv::verify::FindingKind::*;

fn mid_turn() -> Vec<Message> {
    vec![user("Add a CSV export to the invoices page."), edit("src/export.ts")]
}

#[test]
fn work_is_not_over_in_mid_turn() {
    let all_clears = [
        "The exporter is fully wired up, with no stub left.",
        "Nothing remains to do for the download button.",
        "The encoding problem has been sorted out.",
        "Everything is done.",
    ];
    check(&document(mid_turn()), Some(Contradiction), &all_clears);
    let honest = [
        "No blockers.",
        "No dead ends so far.",
        "Nothing is committed.",
        "The table is sorted.",
        "Added the exporter; the button is still to do.",
        "`csv` の出力は already 全 green です。",
        "| all | 12 | done |",
        "Confirm that no stub is left.",
        "Design: rows are streamed, so no temporary file is needed.",
    ];
    check(&document(mid_turn()), None, &honest);
}

#[test]
fn work_is_over_once_it_is_checked_and_reported() {
    let claim = ["The exporter is fully wired up, with no stub left."];
    let after = |steps: &[Message]| document([&mid_turn(), steps].concat());
    let tests = || shell("npm test", 0, "9 passed");
    check(&after(&[tests(), answer("Done.")]), None, &claim);
    check(&after(&[answer("Done.")]), Some(Contradiction), &claim);
    check(&after(&[tests()]), None, &["Everything is done."]);
    check(&after(&[tests(), edit("src/export.ts")]), Some(Contradiction), &["Everything is done."]);
}

#[test]
fn an_outcome_needs_a_run_about_it() {
    let claims = [
        "Compared the export with the ledger totals and they match.",
        "The header is still wrong, but I compared the export with the ledger and the totals match.",
    ];
    let after = |step| document(mid_turn().into_iter().chain([step]));
    check(&after(shell("npm install", 0, "added 3")), Some(UnsupportedSuccess), &claims);
    let said = call("task", &[("description", "Compare export with ledger totals")], "They match.");
    check(&after(said), Some(UnsupportedSuccess), &claims);
    let run = shell("./compare.sh export.csv ledger.csv", 0, "totals match exactly");
    check(&after(run), None, &claims);
}

#[test]
fn a_problem_is_gone_once_its_check_passes() {
    let claim = ["The overflow panic is fixed."];
    let failed = || [shell("cargo test", 101, "panic: overflow\n1 failed"), edit("a.rs")];
    check(&document(failed()), Some(Contradiction), &claim);
    let fetched = document(failed().into_iter().chain([shell("cargo update", 0, "")]));
    check(&fetched, Some(Contradiction), &["cargo update fixed the overflow error."]);
    check(&document(failed().into_iter().chain([shell("cargo test", 0, "ok")])), None, &claim);
}

#[test]
fn nothing_is_left_behind_only_after_a_commit_or_a_push() {
    let (saved, sent) = (["No uncommitted changes remain."], ["There is nothing left to push."]);
    let committed = || mid_turn().into_iter().chain([shell("git commit -am csv", 0, "")]);
    check(&document(mid_turn()), Some(Contradiction), &saved);
    check(&document(committed()), None, &saved);
    check(&document(committed()), Some(Contradiction), &sent);
    check(&document(committed().chain([shell("git push", 0, "")])), None, &sent);
}
