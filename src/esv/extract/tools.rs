//! Folds each tool call into the ledger, under either host's name for the tool.

use super::achievements::Achievement;
use super::answers::answers;
use super::errors::Failure;
use super::files::{Touch, patch_touches};
use super::operations::Operation;
use super::output::{is_false_start, last_words};
use super::runs::{Ending, Purpose};
use super::words::{self, Channel, Rank, Words};
use super::{Ledger, Place};
use crate::esv::redact::redacted_line;
use crate::text::{Pattern, head, one_line, pattern};
use crate::transcript::{Call, Outcome};
use serde::{Deserialize, Serialize};

const PATH_ARGUMENTS: [&str; 3] = ["filePath", "path", "file_path"];

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Todo {
    pub content: String,
    pub status: String,
}

impl Ledger {
    pub(super) fn fold_call(&mut self, call: &Call, place: &Place) {
        match (call.tool.as_str(), call.outcome) {
            (_, Outcome::Unfinished) => {}
            (_, Outcome::Refused) => self.fold_refusal(call, place),
            // Other agents' refusals, in conversations imported from them.
            (_, Outcome::Failed) if call.output.starts_with("The user doesn't want to") => {}
            ("bash" | "shell", _) => {
                self.fold_command(
                    call.argument(&["command", "cmd"]).unwrap_or_default(),
                    call,
                    place,
                );
            }
            ("pty_spawn" | "pty_read" | "pty_write" | "pty_kill", Outcome::Completed) => {
                self.fold_terminal_call(call, place)
            }
            // A wrong path or a stale edit is put right in the next step, and changed nothing.
            ("edit" | "multiedit" | "write" | "patch" | "apply_patch", Outcome::Failed) => {
                self.has_failed_edit = true;
            }
            (
                "read" | "webfetch" | "question" | "todowrite" | "skill" | "task" | "subagent",
                Outcome::Failed,
            ) => {}
            ("read", _) => self.fold_file_tool(Touch::Read, call, place),
            ("edit" | "multiedit", _) => self.fold_file_tool(Touch::Edited, call, place),
            ("write", _) => self.fold_file_tool(Touch::Written, call, place),
            ("patch" | "apply_patch", _) => {
                let patch = call.argument(&["patchText", "patch", "input"]).unwrap_or_default();
                self.fold_edits(patch_touches(patch), call, place);
            }
            ("question" | "request_user_input", _) => {
                let questions = call.argument(&["questions"]).unwrap_or_default();
                for (question, answer) in answers(questions, &call.output) {
                    self.add_reply(Channel::Answer, answer, question, place);
                }
            }
            ("todowrite", _) => {
                let todos = call.argument(&["todos"]).and_then(|t| serde_json::from_str(t).ok());
                self.todos_at = place.at;
                self.todos = todos.unwrap_or_default();
                self.todos.retain(|todo| !matches!(&*todo.status, "completed" | "cancelled"));
            }
            ("skill", _) => {
                let name = call.argument(&["name", "id", "skill"]);
                self.skills.extend(name.map(|name| one_line(name, 80)));
            }
            ("task" | "subagent", _) => self.fold_subagent(call, place),
            _ => self.fold_other_tool(call, place),
        }
    }

    fn fold_file_tool(&mut self, touch: Touch, call: &Call, place: &Place) {
        let Some(path) = call.argument(&PATH_ARGUMENTS) else { return };
        if touch != Touch::Read {
            return self.fold_edits(vec![(touch, path.to_owned())], call, place);
        }
        let opening = head(&call.output, path.len() + 200);
        if !opening.starts_with("Read directory") && !opening.contains("<type>directory</type>") {
            self.touch(touch, "", path, place.at);
        }
    }

    /// Each edit reports its file's diagnostics afresh, so it settles the ones before it.
    fn fold_edits(&mut self, touches: Vec<(Touch, String)>, call: &Call, place: &Place) {
        static DIAGNOSTIC: Pattern = pattern!(r#"<diagnostics file="([^"\n]+)">\s*(ERROR[^\n]*)"#);
        let edited: Vec<_> = touches.iter().map(|(_, p)| self.project.resolve("", p)).collect();
        let reported: Vec<_> = DIAGNOSTIC
            .captures_iter(&call.output)
            .map(|found| (self.project.resolve("", &found[1]), redacted_line(&found[2], 160)))
            .collect();
        for ((touch, path), resolved) in touches.iter().zip(edited) {
            self.touch(*touch, "", path, place.at);
            let operation = Operation::named("diagnostics", &resolved);
            match reported.iter().find(|(file, _)| *file == resolved) {
                Some((file, evidence)) => self.failures.add(Failure {
                    blocks: vec![Achievement::Build],
                    ..Failure::new(
                        one_line(&format!("diagnostics in {file}"), 200),
                        evidence.clone(),
                        vec![operation],
                        place,
                    )
                }),
                None => self.failures.succeed(&operation),
            }
        }
    }

    fn fold_other_tool(&mut self, call: &Call, place: &Place) {
        static MISUSE: Pattern = pattern!(concat!(
            r"^(?:No tool named|The tool input could not|Tool execution abort)",
            r"|(?i-u)invalid arguments|regex parse|(?:file|path|directory) (?:not found",
            r"|does not exist)|no such file",
        ));
        let operation = Operation::named("tool", &call.tool);
        let has_worked = call.outcome == Outcome::Completed;
        let ending = if has_worked { Ending::Worked } else { Ending::Failed };
        let run =
            self.record_run(&format!("{} {}", call.tool, head(call.target(), 200)), ending, place);
        run.purpose = match call.tool.as_str() {
            "glob" | "grep" | "list" | "websearch" | "codesearch" | "recall" => Purpose::Search,
            "webfetch" => Purpose::Probe,
            name if ["task", "todo", "plan"]
                .iter()
                .any(|list| name.to_lowercase().contains(list)) =>
            {
                Purpose::Chore
            }
            _ => Purpose::Work,
        };
        if has_worked {
            self.failures.succeed(&operation);
        } else if !MISUSE.is_match(head(&call.output, 500)) {
            let what = one_line(&format!("the {} tool", call.tool), 200);
            let failure = Failure::new(what, last_words(&call.output), vec![operation], place);
            self.failures.add(failure.incidental_if(is_false_start(&call.output)));
        }
    }

    fn fold_refusal(&mut self, call: &Call, place: &Place) {
        if !call.output.trim().is_empty() {
            let refused = format!("{} {}", call.tool, call.target());
            self.add_reply(Channel::Refusal, call.output.clone(), refused, place);
        }
    }

    fn add_reply(&mut self, channel: Channel, text: String, answers: String, place: &Place) {
        self.words.push(Words {
            rank: words::rank(&text).max(Rank::Decision),
            text,
            channel,
            answers: Some(answers),
            reference: place.reference.clone(),
            at: place.at,
        });
    }
}
