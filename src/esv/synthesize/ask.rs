//! The texts that ask a model for its note.

use crate::esv::extract::{Achievement, Ledger};
use crate::esv::verify::Finding;
use crate::text::one_line;
use std::fmt::Write;

pub const RECALL_DESCRIPTION: &str = include_str!("prompts/recall.md").trim_ascii();
pub const TOOLS_OFF: &str = include_str!("prompts/tools-off.md").trim_ascii();
const ASK: &str = include_str!("prompts/ask.md").trim_ascii();
const PATCH: &str = include_str!("prompts/patch.md").trim_ascii();
const REBUILT: &str = include_str!("prompts/rebuilt.md").trim_ascii();
const LIMIT: &str = "At most 200 words.";
const ERRORS_LISTED: usize = 3;

/// `custom` is the `summaryPrompt` option, which replaces the whole ask.
pub fn ask(ledger: &Ledger, custom: Option<&str>, focus: Option<&str>) -> String {
    let focus = focus.map(|focus| format!("\nThe user wants it to cover: {focus}"));
    let focus = focus.unwrap_or_default();
    if let Some(custom) = custom {
        return format!("{custom}{focus}");
    }
    let mut facts = String::new();
    for failure in ledger.failures.open().iter().rev().take(ERRORS_LISTED) {
        let _ = write!(facts, "\nStill failing: {}", one_line(&failure.what, 80));
    }
    if ledger.last_success(Achievement::Tests).is_some_and(|run| ledger.is_outdated(run)) {
        facts.push_str("\nNo test has passed since the last edit.");
    }
    format!("{ASK}{facts}{focus}\n{LIMIT}")
}

pub fn is_part_of_an_ask(text: &str) -> bool {
    [ASK, TOOLS_OFF, PATCH, LIMIT].iter().any(|ask| ask.contains(text))
}

pub fn patch(findings: &[Finding]) -> String {
    let listed = findings.iter().take(8).map(|f| format!("\n- {}", one_line(&f.subject, 160)));
    format!("{PATCH}{}\n{LIMIT}", listed.collect::<String>())
}

/// The whole prompt for a model that has not seen the conversation.
pub fn rebuilt(earlier_handoff: &str, record: &str, request: &str) -> String {
    let data = crate::text::fenced(format!("{earlier_handoff}\n{record}").trim());
    format!("{REBUILT}\n\n{data}\n\n{request}")
}
