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
    r"|describes|mentions|has|carries)\b|\bhas a new\b",
));

/// Files that a note names by their role, with what their paths hold.
static ROLES: [(Pattern, &str); 7] = [
    (pattern!(r"(?-u)\blicen[cs]e\b"), "licen copying"),
    (pattern!(r"(?-u)\breadme\b"), "readme"),
    (pattern!(r"(?-u)\bchangelog\b"), "change history news release"),
    (pattern!(r"(?-u)\b(?:the|api) docs\b|\bdocumentation\b|\brunbook\b"), "doc .md .rst"),
    (pattern!(r"(?-u)\b(?:ci|the ci \w+|github workflow)\b"), "workflow ci jenkins pipeline"),
    (pattern!(r"(?-u)\bmakefile\b"), "makefile"),
    (pattern!(r"(?-u)\b(?:a|unit|regression|new) (?:tests?|specs?)\b"), "test spec it. .rs .zig"),
];

pub fn is_unsupported(report: &Report, evidence: &Evidence) -> bool {
    report.statement.claims(&EDITED).is_some()
        && names_an_untouched_file(report.statement.text, evidence)
}

/// Whether it names files, and none of them can have been changed.
pub fn names_an_untouched_file(text: &str, evidence: &Evidence) -> bool {
    let may_be_changed = |name: &str| {
        let mut touched =
            evidence.ledger.files.iter().filter(|(_, fact)| fact.state != FileState::Read);
        // What a script or a subagent changed may not be in the ledger.
        let mut scripts = evidence.exhibits().iter().filter(|e| e.run.purpose == Purpose::Work);
        touched.any(|(known, _)| known.contains('*') || known.to_lowercase().contains(name))
            || scripts.any(|script| {
                !script.is_check()
                    && (script.command.contains(name) || script.output().contains(name))
            })
    };
    let mut marks: Vec<_> = files_in(text).map(|path| paths::split(path).1).collect();
    if marks.is_empty() {
        let roles = ROLES.iter().filter(|(words, _)| words.is_match(text));
        marks.extend(roles.flat_map(|(_, marks)| marks.split(' ')));
    }
    !marks.is_empty() && !marks.into_iter().any(may_be_changed)
}
