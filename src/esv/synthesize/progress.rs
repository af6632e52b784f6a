//! What has passed, been committed and been pushed, so that the note need not say.

use super::lists::SHORT_COMMAND_BYTES;
use crate::esv::extract::{Achievement, Ending, Ledger, Run};
use crate::esv::redact::redacted_line;
use crate::transcript::History;

pub fn lines(ledger: &Ledger, history: &History) -> String {
    let cited = |run: &Run| history[run.at].reference_to(run.call);
    let checks = newest_checks(ledger);
    let listed = |label: &str, is_outdated: bool| {
        let runs = checks.iter().filter(|run| ledger.is_outdated(run) == is_outdated);
        let commands: Vec<_> =
            runs.map(|run| redacted_line(&run.command, SHORT_COMMAND_BYTES)).collect();
        (!commands.is_empty()).then(|| format!("- {label}: {}", commands.join("; ")))
    };
    let commit = ledger.last_success(Achievement::Commit).map(|commit| {
        let push = ledger.last_success(Achievement::Push).filter(|push| push.time > commit.time);
        let pushed = if push.is_some() { "pushed" } else { "no push seen" };
        let edited = if ledger.has_edit_since(commit) { ", files edited since" } else { "" };
        format!("- Last commit ({}): {pushed}{edited}", cited(commit))
    });
    let lines = [listed("Passed", false), listed("Passed before later edits", true), commit];
    lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

/// One of each kind, unless it failed: that is listed as an error. CI ran on what was pushed,
/// which may be older than the files.
fn newest_checks(ledger: &Ledger) -> Vec<&Run> {
    let newest = |kind: Achievement| {
        ledger.runs.iter().rfind(|run| {
            run.achievements.first() == Some(&kind)
                && matches!(run.ending, Ending::Worked | Ending::Failed)
                && !run.command.starts_with("gh ")
        })
    };
    let runs = [Achievement::Tests, Achievement::Build, Achievement::Lint].map(newest);
    runs.into_iter().flatten().filter(|run| run.ending == Ending::Worked).collect()
}
