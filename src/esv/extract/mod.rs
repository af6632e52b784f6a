//! The ledger: facts read from the original messages by code. It is a fold, so it does not
//! degrade however often the conversation is cut.

mod achievements;
mod answers;
mod commands;
mod effects;
mod errors;
mod files;
mod jobs;
mod logs;
pub mod notices;
mod operations;
mod output;
pub mod paths;
mod programs;
mod runs;
mod scripts;
mod shell;
mod spelling;
mod steps;
mod subagents;
mod tools;
pub mod words;
mod working;

pub use achievements::{Achievement, LINTERS, TEST_RUNNERS, TYPE_CHECKERS};
pub use errors::{Failure, FailureStatus, Failures};
pub use files::{FileFact, FileState, Files};
pub use jobs::Job;
pub use output::shows_tests_ran;
pub use runs::{Ending, Purpose, Run};
pub use subagents::Subagent;
pub use tools::Todo;
pub use words::{Channel, Rank, Words};
pub use working::CommandFact;

use crate::text::{is_one_of, one_line, tail};
use crate::transcript::{History, Message, Role};
use files::Touch;
use indexmap::{IndexMap, IndexSet};
use notices::Notice;
use paths::Project;
use scripts::Scripts;
use serde::Serialize;
use shell::Invocation;
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

const PROPOSAL_BYTES: usize = 1_200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum SessionKind {
    Implementation,
    Debugging,
    /// Reading and searching, with no change.
    Review,
    Discussion,
}

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    project: Project,
    folded: usize,
    pub words: Vec<Words>,
    pub files: Files,
    pub failures: Failures,
    pub commands: IndexMap<(String, String), CommandFact>,
    /// The open ones.
    pub todos: Vec<Todo>,
    /// The message that last wrote them.
    pub todos_at: usize,
    pub skills: IndexSet<String>,
    pub subagents: Vec<Subagent>,
    /// Those that have not been seen to end.
    pub jobs: Vec<Job>,
    /// Oldest first.
    pub runs: Vec<Run>,
    /// The newest attempt to change a file failed.
    pub has_failed_edit: bool,
    scripts: Scripts,
    /// Recent command lines, by folder and text.
    parsed: HashMap<(String, String), Arc<[Invocation]>>,
    /// The command that wrote to each file by redirection, and when.
    logs: HashMap<String, (Invocation, usize)>,
    /// When git last put other code in place, on the clock below.
    sources_replaced: usize,
    /// Orders edits and runs, also within one command line.
    clock: usize,
}

/// Where a call or a notice stands in the history.
pub struct Place {
    at: usize,
    call: Option<usize>,
    reference: String,
    is_users_command: bool,
}

impl Ledger {
    pub fn new(directory: &str) -> Self {
        Self { project: Project::new(directory), ..Self::default() }
    }

    pub fn of(directory: &str, history: &History) -> Self {
        let mut ledger = Self::new(directory);
        ledger.catch_up(history, usize::MAX);
        ledger
    }

    /// Starts again if any folded message is gone.
    pub fn forget_after(&mut self, messages: usize) {
        if messages < self.folded {
            *self = Self { project: self.project.clone(), ..Self::default() };
        }
    }

    /// Folds up to `most` new messages. True if more remain.
    pub fn catch_up(&mut self, history: &History, most: usize) -> bool {
        for at in (self.folded..history.end()).take(most) {
            self.fold(history, at);
            self.folded = at + 1;
        }
        self.folded < history.end()
    }

    fn fold(&mut self, history: &History, at: usize) {
        let message = &history[at];
        let is_users_command = history.all()[..at]
            .last()
            .is_some_and(|before| notices::announces_users_command(before));
        let place =
            |call| Place { at, call, reference: message.reference_to(call), is_users_command };
        match Notice::of(message) {
            Some(notice) => self.guarded(|ledger| ledger.fold_notice(notice, &place(None))),
            None => self.fold_prompt(history, at),
        }
        self.skills.extend(notices::skills_in(message).map(|name| one_line(name, 80)));
        for (index, call) in message.calls.iter().enumerate() {
            self.guarded(|ledger| ledger.fold_call(call, &place(Some(index))));
        }
        let is_delegated = message.calls.iter().any(|call| is_one_of(&call.tool, "task subagent"));
        let touch = if is_delegated { Touch::Delegated } else { Touch::Noticed };
        for path in &message.snapshot_files {
            self.clock += 1;
            self.files.record(touch, self.project.resolve("", path), at, self.clock);
        }
    }

    /// The shell parser panics on some input. That costs one call's facts, and no others.
    fn guarded(&mut self, fold: impl FnOnce(&mut Self)) {
        let _ = catch_unwind(AssertUnwindSafe(|| fold(self)));
    }

    fn fold_notice(&mut self, notice: Notice, place: &Place) {
        match notice {
            Notice::Command { id, script, output, exit } => {
                self.end_job(id, script, output, exit, place)
            }
            Notice::Subagent { session, report } => self.end_subagent(session, report, place),
        }
    }

    fn fold_prompt(&mut self, history: &History, at: usize) {
        let message = &history[at];
        let text = message.users_words();
        if text.trim().is_empty() {
            return;
        }
        let is_spoken = |earlier: &&Arc<Message>| earlier.role != Role::Host;
        let before = history.all()[..at].iter().rfind(is_spoken);
        let proposal = before
            .filter(|step| step.role == Role::Assistant && words::needs_its_proposal(&text))
            .map(|step| tail(step.text.trim(), PROPOSAL_BYTES).to_owned())
            .filter(|proposal| !proposal.is_empty());
        let rank = match words::rank(&text) {
            // "ok" decides something when it answers a question.
            Rank::Acknowledgement
                if proposal.as_ref().is_some_and(|p| p.ends_with(['?', '？'])) =>
            {
                Rank::Decision
            }
            rank => rank,
        };
        self.words.push(Words {
            text,
            channel: Channel::Prompt,
            rank,
            answers: proposal,
            reference: message.reference(),
            at,
        });
    }

    fn touch(&mut self, touch: Touch, folder: &str, path: &str, at: usize) {
        let path = self.project.resolve(folder, path);
        self.clock += 1;
        self.has_failed_edit &= touch == Touch::Read || paths::is_absolute(&path);
        self.files.record(touch, path, at, self.clock);
    }

    /// The latest real request among the first `messages` messages.
    pub fn goal(&self, messages: usize) -> Option<&Words> {
        let prompts =
            || self.words.iter().filter(|w| w.channel == Channel::Prompt && w.at < messages);
        let is_real = |words: &&Words| {
            words.rank != Rank::Acknowledgement && words::is_a_request(&words.text)
        };
        prompts().rfind(is_real).or_else(|| prompts().next_back())
    }

    /// The newest prompt after the goal that is too short to be one, but may still redirect it.
    pub fn follow_up(&self, goal: &Words, messages: usize) -> Option<&Words> {
        self.words.iter().rfind(|words| {
            (goal.at + 1..messages).contains(&words.at)
                && words.channel == Channel::Prompt
                && words.rank != Rank::Acknowledgement
                && !words::is_assent(&words.text)
        })
    }

    /// Whether a real request has come since this message.
    pub fn predates_goal(&self, at: usize, messages: usize) -> bool {
        self.goal(messages).is_some_and(|goal| at < goal.at)
    }

    pub fn kind(&self) -> SessionKind {
        let is_being_fought =
            |failure: &Failure| failure.attempts > 1 && !self.predates_goal(failure.at, usize::MAX);
        let changed = self.files.iter().any(|(_, fact)| fact.state != FileState::Read);
        match () {
            _ if self.failures.open().iter().any(is_being_fought) => SessionKind::Debugging,
            _ if changed => SessionKind::Implementation,
            _ if self.files.iter().next().is_some() || !self.commands.is_empty() => {
                SessionKind::Review
            }
            _ => SessionKind::Discussion,
        }
    }

    pub fn facts(&self) -> Facts {
        let failures = self.failures.resolved().iter().chain(self.failures.open());
        Facts {
            goal: self.goal(usize::MAX).map(|words| words.text.clone()),
            kind: self.kind(),
            words: self.words.clone(),
            files: self.files.iter().map(|(path, fact)| (path.to_owned(), fact.clone())).collect(),
            errors: failures.cloned().collect(),
            commands: self.commands.values().cloned().collect(),
            todos: self.todos.clone(),
            skills: self.skills.iter().cloned().collect(),
            subagents: self.subagents.clone(),
        }
    }
}

/// The ledger, as callers of the native API see it.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Facts {
    pub goal: Option<String>,
    pub kind: SessionKind,
    pub words: Vec<Words>,
    /// By path, relative to the project where the file lies inside it.
    pub files: std::collections::BTreeMap<String, FileFact>,
    pub errors: Vec<Failure>,
    pub commands: Vec<CommandFact>,
    pub todos: Vec<Todo>,
    pub skills: Vec<String>,
    pub subagents: Vec<Subagent>,
}
