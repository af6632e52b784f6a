//! What the host reports in a message of its own, where no call holds it.

use crate::text::{Pattern, pattern, tail};
use crate::transcript::{Message, Role, USERS_COMMAND};

const SKILL: &str = "<skill_content name=\"";
const NEXT_SKILL: &str = "</skill_content>\n<skill_content name=\"";

pub enum Notice<'a> {
    /// A command has ended: a job, or one that the user typed.
    Command {
        id: &'a str,
        script: &'a str,
        output: &'a str,
        exit: Exit,
    },
    Subagent {
        session: &'a str,
        report: &'a str,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Well,
    Badly,
    /// Somebody ended it, as happens to every server.
    Stopped,
    /// Only its output tells, as with a pipe.
    Unrecorded,
}

impl<'a> Notice<'a> {
    /// Only a message's opening is read, and only where the host wrote it, so that output cannot
    /// pass as a notice.
    pub fn of(message: &'a Message) -> Option<Self> {
        let text = text_of(message);
        match message.role {
            Role::Host if text.starts_with("<subagent ") || text.starts_with("<task ") => {
                of_a_subagent(text)
            }
            Role::Host if text.starts_with("<shell ") || text.starts_with(USERS_COMMAND) => {
                of_a_shell(text.trim_start_matches(USERS_COMMAND))
            }
            // The opencode-pty plugin sends its own as a prompt.
            Role::Host | Role::User if text.starts_with("<pty_exited>\n") => of_a_terminal(text),
            _ => None,
        }
    }
}

/// The skills that the user loaded with this message.
pub fn skills_in(message: &Message) -> impl Iterator<Item = &str> {
    let text = if message.role == Role::Host { text_of(message) } else { &message.attached };
    let loaded = text.strip_prefix(SKILL).into_iter().flat_map(|all| all.split(NEXT_SKILL));
    loaded.filter_map(|skill| Some(skill.split_once('"')?.0))
}

/// V1 says so before a command that the user typed, and stores no exit code for it.
pub fn announces_users_command(message: &Message) -> bool {
    message.role == Role::Host && message.attached == "The following tool was executed by the user"
}

pub fn text_of(message: &Message) -> &str {
    if message.text.is_empty() { &message.attached } else { &message.text }
}

fn of_a_subagent(text: &str) -> Option<Notice<'_>> {
    let (opening, report) = text.split_once('\n')?;
    Some(Notice::Subagent { session: opening.split('"').nth(1)?, report })
}

fn of_a_shell(text: &str) -> Option<Notice<'_>> {
    static CODE: Pattern = pattern!(
        r"(?m-u)^(?:Exited with code (\w+)|Killed by (\w+)|Timed out before completion)\z"
    );
    let (opening, output) = text.strip_suffix("\n</shell>")?.split_once("\">\n")?;
    let [_, id, _, state, _, script] = opening.splitn(6, '"').collect::<Vec<_>>()[..] else {
        return None;
    };
    let exit = match (state, CODE.captures(tail(output, 40))) {
        ("completed", None) => Exit::Well,
        ("cancelled", _) => Exit::Stopped,
        (_, line) => exit_by(line.and_then(|it| it.get(1).or(it.get(2))).map_or("", Into::into)),
    };
    Some(Notice::Command { id, script, output, exit })
}

fn of_a_terminal(text: &str) -> Option<Notice<'_>> {
    // A user who pastes one adds words of their own.
    let (fields, _) = text.split_once("</pty_exited>\n\n").filter(|(_, advice)| {
        advice.contains("Use pty_read") && advice.ends_with(" output.") && !advice.contains('\n')
    })?;
    let field = |name| fields.lines().find_map(|line| line.strip_prefix(name));
    let (id, output) = (field("ID: ")?, field("Last Line: ").unwrap_or_default());
    Some(Notice::Command { id, script: "", output, exit: exit_by(field("Exit Code: ")?) })
}

fn exit_by(code_or_signal: &str) -> Exit {
    match code_or_signal {
        "0" => Exit::Well,
        "130" | "143" | "SIGINT" | "SIGTERM" => Exit::Stopped,
        _ => Exit::Badly,
    }
}
