//! Any text as a shell command, as its output and as a patch, on POSIX and on Windows.
#![no_main]

mod hook;

use warm_compact::esv::extract::Ledger;
use warm_compact::transcript::{Call, History, Message, Outcome, Role};

libfuzzer_sys::fuzz_target!(init: hook::allow_panics_of_the_shell_parser(), |text: &str| {
    let call = |tool: &str, argument: &str, text: &str, exit| Call {
        tool: tool.into(),
        arguments: vec![(argument.into(), text.into())],
        output: text.into(),
        outcome: Outcome::Completed,
        exit: Some(exit),
        ..Call::default()
    };
    let mut calls = vec![call("bash", "command", text, text.len() as i64 % 2)];
    calls.push(call("patch", "patchText", text, 0));
    // Lines that fail and work in turn, so that operations are compared.
    let lines = text.lines().take(6).zip([1, 0].into_iter().cycle());
    calls.extend(lines.map(|(line, exit)| call("bash", "command", line, exit)));
    let mut history = History::default();
    history.push(Message { role: Role::Assistant, calls, ..Message::default() });
    Ledger::of(if text.len() % 3 == 0 { r"C:\repo" } else { "/repo" }, &history);
});
