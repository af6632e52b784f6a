//! Builders for the tests' conversations, and the tests that span modules.

mod cut;
mod declarations;
mod errors;
mod extract;
mod good_news;
mod handoff;
mod notices;
mod options;
mod patterns;
mod readers;
mod recall;
mod verify;

use crate::esv::extract::Ledger;
use crate::preview::Document;
use crate::transcript::{Call, History, Message, Outcome, Role};

pub fn user(text: &str) -> Message {
    Message { role: Role::User, text: text.into(), ..Message::default() }
}

pub fn answer(text: &str) -> Message {
    Message { role: Role::Assistant, ..user(text) }
}

pub fn call(tool: &str, arguments: &[(&str, &str)], output: &str) -> Message {
    let call = Call {
        tool: tool.into(),
        arguments: arguments.iter().map(|&(name, value)| (name.into(), value.into())).collect(),
        output: output.into(),
        outcome: Outcome::Completed,
        ..Call::default()
    };
    Message { calls: vec![call], ..answer("") }
}

pub fn shell(command: &str, exit: i64, output: &str) -> Message {
    let mut step = call("bash", &[("command", command)], output);
    step.calls[0].exit = Some(exit);
    step
}

pub fn edit(path: &str) -> Message {
    call("edit", &[("filePath", path)], "Edit applied.")
}

/// A read whose result is this large.
pub fn read(path: &str, tokens: usize) -> Message {
    call("read", &[("filePath", path)], &"abc ".repeat(tokens))
}

pub fn ended(mut step: Message, outcome: Outcome) -> Message {
    step.calls[0].outcome = outcome;
    step
}

pub fn history(messages: impl IntoIterator<Item = Message>) -> History {
    let mut history = History::default();
    for (at, message) in messages.into_iter().enumerate() {
        history.push(Message { id: format!("id{at}"), ..message });
    }
    history
}

/// A conversation in the project `/repo`.
pub fn document(messages: impl IntoIterator<Item = Message>) -> Document {
    let history = history(messages);
    Document { ledger: Ledger::of("/repo", &history), history }
}

pub fn open_errors(steps: impl IntoIterator<Item = Message>) -> Vec<String> {
    document(steps).ledger.failures.open().iter().map(|failure| failure.what.clone()).collect()
}

/// Seeded, and without a file of past failures.
pub fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
