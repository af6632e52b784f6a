//! Reports of having changed a file that no call changed.

use super::evidence::Evidence;
use super::mentions::files_in;
use super::reports::Report;
use crate::esv::extract::{FileState, Purpose, paths};
use crate::text::{Pattern, pattern};

static EDITED: Pattern = pattern!(concat!(
    r"(?-u)(?:^(?:i |i've |also |just |already )*|\b(?:was|were|been) (?:now |also )?)",
    r"(?:updated|(?:re)?wrote|(?:re)?written|edited|patched|changed|modified|applied|bumped",
    r"|wired|registered|added|created|fixed|deleted|removed|documented|recorded|corrected",
    r"|switched|replaced|trimmed|stubbed|lowered|raised)\b",
    r"|\b(?:is|are) (?:now )?(?:(?:re)?written|updated|edited|patched)\b",
    r"|\b(?:added|updated|written)(?:[.!]?$| (?:for|in|to|with)\b)|\bnow (?:documents|explains",
    r"|describes|mentions|has)\b",
));

/// Files that a note names by their role, with what their paths hold.
static ROLES: [(Pattern, &str); 6] = [
    (pattern!(r"(?-u)\breadme\b"), "readme"),
    (pattern!(r"(?-u)\bchangelog\b"), "change history news release"),
    (pattern!(r"(?-u)\b(?:the|api) docs\b|\bdocumentation\b|\brunbook\b"), "doc .md .rst"),
    (pattern!(r"(?-u)\b(?:ci|the ci \w+|github workflow)\b"), "workflow ci jenkins pipeline"),
    (pattern!(r"(?-u)\b(?:makefile)\b"), "makefile"),
    (pattern!(r"(?-u)\b(?:a|unit|regression|new) (?:tests?|specs?)\b"), "test spec it. .rs .zig"),
];

pub fn is_unsupported(report: &Report, evidence: &Evidence) -> bool {
    let (ledger, text) = (evidence.ledger, report.statement.text);
    if report.statement.claims(&EDITED).is_none() {
        return false;
    }
    let may_be_changed = |name: &str| {
        let mut touched = ledger.files.iter().filter(|(_, fact)| fact.state != FileState::Read);
        // What a script or a subagent changed may not be in the ledger.
        let mut scripts = evidence.exhibits().iter().filter(|e| e.run.purpose == Purpose::Work);
        touched.any(|(known, _)| known.contains('*') || known.to_lowercase().contains(name))
            || scripts.any(|script| {
                !script.is_check()
                    && (script.command.contains(name) || script.output().contains(name))
            })
    };
    let named: Vec<_> = files_in(text).collect();
    if named.is_empty() {
        let mut roles = ROLES.iter().filter(|(words, _)| words.is_match(text)).peekable();
        return roles.peek().is_some()
            && !roles.any(|(_, marks)| marks.split(' ').any(may_be_changed));
    }
    let is_read =
        |path: &&str| ledger.files.iter().any(|(known, _)| known.to_lowercase().ends_with(path));
    named.iter().any(is_read) && !named.iter().any(|path| may_be_changed(paths::split(path).1))
}
