//! Work that was handed to a subagent, and the part of its report that says most.

use super::runs::Ending;
use super::{Ledger, Place};
use crate::esv::redact::redacted_line;
use crate::text::{Pattern, head, pattern, tail};
use crate::transcript::Call;
use serde::Serialize;

const RESULT_BYTES: usize = 300;
const SEARCHED_BYTES: usize = 3_000;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Subagent {
    pub task: String,
    /// The id that resumes it.
    pub session: Option<String>,
    /// The conclusion of its report, or else its start.
    pub result: String,
    pub reference: String,
}

impl Ledger {
    pub(super) fn fold_subagent(&mut self, call: &Call, place: &Place) {
        static SESSION: Pattern = pattern!(r"ses_[A-Za-z0-9]+");
        let task = redacted_line(call.argument(&["description", "prompt"]).unwrap_or("task"), 80);
        self.record_run(&format!("subagent {task}"), Ending::Worked, place);
        self.subagents.push(Subagent {
            task,
            session: SESSION.find(head(&call.output, 120)).map(|id| id.as_str().to_owned()),
            result: gist(&call.output),
            reference: place.reference.clone(),
        });
    }

    /// The report of one that worked in the background.
    pub(super) fn end_subagent(&mut self, session: &str, report: &str, place: &Place) {
        let is_it = |each: &&mut Subagent| each.session.as_deref() == Some(session);
        let Some(subagent) = self.subagents.iter_mut().rfind(is_it) else { return };
        (subagent.result, subagent.reference) = (gist(report), place.reference.clone());
        let command = format!("subagent {}", subagent.task);
        self.record_run(&command, Ending::Worked, place);
    }
}

fn gist(report: &str) -> String {
    static CONCLUSION: Pattern = pattern!(
        r"(?i-u)\n#+ [*\d. ]*(?:\w+ )?(?:summary|conclusions?|verdict|assessment|findings)[*:]*\n"
    );
    static FRAME: Pattern = pattern!(concat!(
        r"(?m)</?(?:task|task_result|task_error|summary|subagent)(?: [^>\n]*)?>",
        r"|^(?:task_id|agentId): .*|^#+ |^[-|: ]{3,}$|\*\*",
    ));
    // What stands before a report's title only announces it.
    static PREAMBLE: Pattern =
        pattern!(r"\A\s*[^\n]*(?:[Ll]et me|Here(?: i|')s|I(?: now)? have)[^\n]*\n\s*(?:---\s*)?#");
    let end = tail(report, SEARCHED_BYTES);
    let conclusion = CONCLUSION.find(end).map(|heading| &end[heading.start()..]);
    let text = head(conclusion.unwrap_or(report), 4 * RESULT_BYTES);
    let text = PREAMBLE.replace(text.rsplit("<task_result>").next().unwrap_or(text), "#");
    redacted_line(&FRAME.replace_all(&text, ""), RESULT_BYTES)
}
