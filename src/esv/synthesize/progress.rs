//! What has passed, been committed and been pushed, so that the note need not say.

use super::lists::SHORT_COMMAND_BYTES;
use crate::esv::extract::{Achievement, Ending, FileState, Ledger, Run, paths};
use crate::esv::redact::redacted_line;
use crate::transcript::History;

pub fn lines(ledger: &Ledger, history: &History) -> String {
    let checks = newest_checks(ledger);
    let listed = |label: &str, may_be_stale: bool| {
        let is_so = |run: &&&Run| {
            may_be_stale == (ledger.is_outdated(run) || has_unseen_work_since(run, ledger))
        };
        let cited = |run: &&Run| {
            let command = redacted_line(&run.command, SHORT_COMMAND_BYTES);
            format!("{command} ({})", history[run.at].reference_to(run.call))
        };
        let commands: Vec<_> = checks.iter().filter(is_so).map(cited).collect();
        (!commands.is_empty()).then(|| format!("- {label}: {}", commands.join("; ")))
    };
    let lines = [
        listed("Passed", false),
        listed("Passed before later work", true),
        commits(ledger, history),
    ];
    lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

/// Only what the agent itself ran is seen. A commit in a line that failed may have been made.
fn commits(ledger: &Ledger, history: &History) -> Option<String> {
    let newest = ledger.runs.iter().rfind(|run| run.achievements.contains(&Achievement::Commit));
    let Some(commit) = newest else {
        let has_edits = ledger.files.iter().any(|(_, fact)| fact.state == FileState::Changed);
        return has_edits.then(|| "- No commit seen".to_owned());
    };
    if commit.ending != Ending::Worked {
        return None;
    }
    let is_pushed = ledger.is_pushed(commit);
    let is_overtaken = ledger.has_edit_since(commit) || has_unseen_work_since(commit, ledger);
    Some(format!(
        "- Your last commit ({}): {}{}",
        history[commit.at].reference_to(commit.call),
        if is_pushed { "pushed" } else { "no push seen" },
        if is_overtaken { ", with later work" } else { "" },
    ))
}

/// A subagent may have changed anything, and a run here says nothing about another project.
fn has_unseen_work_since(run: &Run, ledger: &Ledger) -> bool {
    let is_elsewhere = |path: &str| paths::is_absolute(path) && !path.starts_with("/tmp/");
    let mut later = ledger.runs.iter().rev().take_while(|each| each.time > run.time);
    later.any(Run::is_a_subagent)
        || ledger.files.iter().any(|(path, fact)| fact.edited > run.time && is_elsewhere(path))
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
