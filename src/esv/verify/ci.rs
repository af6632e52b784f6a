//! Reports about continuous integration, which `gh` shows job by job.

use super::deeds::hash_in;
use super::evidence::{Evidence, Exhibit};
use super::reports::Report;
use crate::esv::extract::Achievement;
use crate::text::{Pattern, pattern};

static CI: Pattern = pattern!(concat!(
    r"(?-u)\b(?:ci|github actions|(?:lint|test|build|unit|windows|linux|macos) jobs?",
    r"|on (?:the )?(?:pr|pull request))\b",
));
static STATUS_COMMAND: Pattern = pattern!(r"^gh (?:pr checks|run (?:watch|view|list))");
static PASSED: Pattern = pattern!(r"✓|(?-u:\b(?:pass|success)\b)");
static NOT_PASSED: Pattern = pattern!(r"(?-u)^x |\b(?:fail\w*|pending|in_progress|queued)\b");
static LATEST: Pattern = pattern!(r"(?-u)\b(?:after|latest|last|now|again)\b");
static JOB: Pattern = pattern!(concat!(
    r"(?-u)\b(lint|test|build|typecheck|unit|integration|e2e|clippy|windows|ubuntu|linux|macos",
    r"|arm64)",
));

pub fn is_named_in(text: &str) -> bool {
    CI.is_match(text) && !text.contains("local")
}

/// CI stands in for a run here while it has seen every edit.
pub fn shows_for_local_code(report: &Report, evidence: &Evidence) -> bool {
    let push = evidence.ledger.last_success(Achievement::Push);
    push.is_some_and(|push| !evidence.ledger.is_outdated(push))
        && !report.statement.text.contains("local")
        && shows(report, evidence)
}

/// Whether the newest status has the named jobs as passed, or every job if none is named.
pub fn shows(report: &Report, evidence: &Evidence) -> bool {
    let is_a_status = |each: &&Exhibit| {
        STATUS_COMMAND.is_match(&each.command)
            && !each.command.contains("--log")
            && !each.output().contains("no checks reported")
    };
    let Some(status) = evidence.exhibits().iter().rfind(is_a_status) else { return false };
    let is_of_the_past = report.is_dated
        || (report.statement.text.contains("passed") && !LATEST.is_match(report.statement.text));
    let is_a_later_push = |each: &Exhibit| {
        each.command.starts_with("git push") && each.has_worked() && each.run.at > status.run.at
    };
    let commit = hash_in(report.statement.text).and_then(|hash| evidence.first_to_print(hash));
    if (!is_of_the_past && evidence.exhibits().iter().any(is_a_later_push))
        || commit.is_some_and(|made| made.run.at > status.run.at)
    {
        return false;
    }
    let (failing, others): (Vec<_>, Vec<_>) =
        status.output().lines().partition(|line| NOT_PASSED.is_match(line));
    let passing: Vec<_> = others.into_iter().filter(|line| PASSED.is_match(line)).collect();
    let is_green =
        status.has_worked() && (status.is_check() || (failing.is_empty() && !passing.is_empty()));
    let is_in = |job: &str, lines: &[&str]| {
        lines.iter().any(|line| line.split("http").next().is_some_and(|name| name.contains(job)))
    };
    // A green run covers tests and lints under any name, but not a system that it lacks.
    let has_passed = |job: &str| {
        (is_in(job, &passing) && !is_in(job, &failing))
            || (is_green && (passing.is_empty() || !matches!(job, "windows" | "macos" | "arm64")))
    };
    let mut jobs = JOB.find_iter(&report.topic).map(|job| job.as_str()).peekable();
    if jobs.peek().is_some() { jobs.all(has_passed) } else { is_green }
}
