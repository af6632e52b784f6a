//! Reports of having changed a file that no call changed.

use super::evidence::Evidence;
use super::mentions::files_in;
use super::reports::Report;
use crate::esv::extract::{FileState, Purpose, paths};
use crate::text::{Pattern, pattern};

static EDITED: Pattern = pattern!(concat!(
    r"(?-u)^(?:i |i've |also |just |already )*(?:updated|rewrote|wrote|edited|patched|changed",
    r"|modified|applied|bumped|wired|registered|added|created|fixed|deleted|removed)\b",
    r"|\.\w+ (?:is|was|has been) (?:now )?(?:written|updated|rewritten|edited|patched)\b",
));

pub fn is_unsupported(report: &Report, evidence: &Evidence) -> bool {
    let ledger = evidence.ledger;
    if report.statement.claims(&EDITED).is_none() {
        return false;
    }
    let may_be_changed = |path: &str| {
        let name = paths::split(path).1;
        let mut touched = ledger.files.iter().filter(|(_, fact)| fact.state != FileState::Read);
        // What a script or a subagent changed is not in the ledger.
        let mut scripts = evidence.exhibits().iter().filter(|e| e.run.purpose == Purpose::Work);
        touched.any(|(known, _)| known.contains('*') || known.to_lowercase().ends_with(name))
            || scripts.any(|script| {
                !script.is_check()
                    && (script.command.contains(name) || script.output().contains(name))
            })
    };
    let is_read =
        |path: &&str| ledger.files.iter().any(|(known, _)| known.to_lowercase().ends_with(path));
    let named: Vec<_> = files_in(report.statement.text).collect();
    named.iter().any(is_read) && !named.iter().any(|path| may_be_changed(path))
}
