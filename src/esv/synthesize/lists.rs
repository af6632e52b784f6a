//! The handoff's lists of facts, each within a budget and newest first where it overflows.

use super::layout::{LEFT_OUT_TOKENS, fitting, left_out};
use crate::esv::extract::{Failure, FailureStatus, FileState, Job, Ledger, paths};
use crate::esv::redact::{redact, redacted_line};
use crate::text::{BYTES_PER_TOKEN, count, in_quotes, one_line, tokens};
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

pub const PATH_BYTES: usize = 300;
pub const SHORT_COMMAND_BYTES: usize = 80;

/// Groups the entries that fit, where a folder is paid for once, and counts the rest.
fn by_folder<'a, Entry: AsRef<str>>(
    entries: impl Iterator<Item = (&'a str, Entry)>,
    budget: usize,
) -> (BTreeMap<&'a str, Vec<Entry>>, usize) {
    let mut room = budget.saturating_sub(LEFT_OUT_TOKENS) * BYTES_PER_TOKEN;
    let (mut folders, mut omitted) = (BTreeMap::<_, Vec<_>>::new(), 0);
    for (folder, entry) in entries {
        let heading = if folders.contains_key(folder) { 0 } else { folder.len() + 5 };
        match room.checked_sub(heading + entry.as_ref().len() + 3) {
            Some(left) => {
                room = left;
                folders.entry(folder).or_default().push(entry);
            }
            None => omitted += 1,
        }
    }
    (folders, omitted)
}

/// The files in one state, grouped by folder.
pub fn files(ledger: &Ledger, state: FileState, budget: usize) -> String {
    let label = match state {
        FileState::Changed => "Changed:",
        FileState::Deleted => "Deleted:",
        FileState::Restored => "Restored by git, so any edit is undone:",
        FileState::ChangedOnDisk => "Changed on disk, by a command, a subagent or someone else:",
        FileState::Read => "Read:",
    };
    let mut newest_first: Vec<_> = ledger.files.iter().filter(|(_, f)| f.state == state).collect();
    if newest_first.is_empty() {
        return String::new();
    }
    newest_first.sort_by_key(|(_, fact)| Reverse(fact.at));
    let entries = newest_first.into_iter().map(|(path, _)| paths::split(path));
    let (folders, omitted) = by_folder(entries, budget.saturating_sub(tokens(label)));
    let lines = folders.into_iter().map(|(folder, mut names)| {
        names.sort_unstable();
        let separator = if names.len() > 1 && !folder.is_empty() { ": " } else { "" };
        let names: Vec<_> = names.iter().map(|name| one_line(name, PATH_BYTES)).collect();
        format!("- {}{separator}{}", one_line(folder, PATH_BYTES), names.join(", "))
    });
    let counted = (omitted > 0).then(|| left_out(omitted, "file"));
    [label.to_owned()].into_iter().chain(lines).chain(counted).collect::<Vec<_>>().join("\n")
}

pub fn open_errors(ledger: &Ledger, start: usize, budget: usize) -> String {
    let line = |failure: &Failure| {
        let is_stale = ledger.predates_goal(failure.at, start);
        let status = match failure.status {
            _ if is_stale => "Left from an earlier request".into(),
            FailureStatus::Retried => format!("Open after {}", count(failure.attempts, "attempt")),
            _ => "Open".to_owned(),
        };
        let what = one_line(&failure.what, if is_stale { SHORT_COMMAND_BYTES } else { usize::MAX });
        format!("- {status} ({}): {what} => {}", failure.reference, in_quotes(&failure.evidence))
    };
    fitting(ledger.failures.open().iter().rev().map(line), budget, "open error")
}

pub fn resolved_errors(ledger: &Ledger) -> String {
    let resolved = ledger.failures.resolved();
    let describe = |newest: &Failure| {
        let (number, what) = (count(resolved.len(), "error"), one_line(&newest.what, 60));
        format!("- Resolved: {number}, most recently {what} ({})", newest.reference)
    };
    resolved.last().map(describe).unwrap_or_default()
}

/// Short checks and habits come first: they cost least, and are the ones that get run again. Of
/// the looks at one file only the first is listed, as later ones check a spot.
pub fn commands(ledger: &Ledger, budget: usize) -> String {
    let mut ranked: Vec<_> = ledger.working_commands().collect();
    let mut shown = HashSet::new();
    ranked.retain(|fact| {
        let is_first_look = fact.shows.as_ref().is_none_or(|path| shown.insert(path));
        fact.runs > 1 || (is_first_look && !fact.is_search)
    });
    ranked.sort_by_key(|fact| {
        let is_habit = fact.runs > 1 || fact.is_check;
        let cheap_below = if is_habit { SHORT_COMMAND_BYTES } else { SHORT_COMMAND_BYTES / 3 };
        let is_cheap = fact.command.len() < cheap_below;
        let is_about_the_work =
            fact.shows.as_ref().is_none_or(|path| ledger.files.is_changed(path));
        Reverse((is_cheap, is_about_the_work, fact.at))
    });
    let entries = ranked.into_iter().map(|fact| (fact.folder.as_str(), redact(&fact.command)));
    let (folders, omitted) = by_folder(entries, budget);
    let lines = folders.into_iter().flat_map(|(folder, commands)| {
        let heading = (!folder.is_empty()).then(|| format!("In {}:", one_line(folder, PATH_BYTES)));
        heading.into_iter().chain(commands.into_iter().map(|command| format!("- {command}")))
    });
    let counted = (omitted > 0).then(|| left_out(omitted, "command"));
    lines.chain(counted).collect::<Vec<_>>().join("\n")
}

pub fn tasks(ledger: &Ledger, start: usize, budget: usize) -> String {
    let lines = ledger.todos.iter().map(|todo| {
        format!("- [{}] {}", one_line(&todo.status, 20), redacted_line(&todo.content, 200))
    });
    if ledger.todos.is_empty() || !ledger.predates_goal(ledger.todos_at, start) {
        return fitting(lines, budget, "task");
    }
    format!(
        "Not updated since an earlier request:\n{}",
        fitting(lines, budget.saturating_sub(10), "task")
    )
}

pub fn jobs(ledger: &Ledger, budget: usize) -> String {
    let lines = ledger.jobs.iter().rev().map(|Job { id, script, reference, .. }| {
        let script = redacted_line(script, SHORT_COMMAND_BYTES);
        format!("- In the background, not seen to end ({reference}, {id}): {script}")
    });
    fitting(lines, budget, "background command")
}

pub fn skills(ledger: &Ledger, budget: usize) -> String {
    let lines = ledger.skills.iter().rev();
    fitting(lines.map(|name| format!("- Skill {name}: load it again if needed")), budget, "skill")
}

pub fn subagents(ledger: &Ledger, budget: usize) -> String {
    const WITH_RESULT: usize = 2;
    let lines = ledger.subagents.iter().rev().enumerate().map(|(age, subagent)| {
        let session = subagent.session.as_ref().map(|id| format!(", {id}")).unwrap_or_default();
        let line =
            format!("- Subagent {} ({}{session})", in_quotes(&subagent.task), subagent.reference);
        if age < WITH_RESULT { format!("{line} => {}", in_quotes(&subagent.result)) } else { line }
    });
    fitting(lines, budget, "subagent")
}
