//! One message model, and a reader for each form in which a host presents messages.

pub mod export;
pub(crate) mod json;
mod message;
mod reasoning;
mod v1;
mod v2;

pub use message::{
    Call, Instruction, InstructionKind, MEDIA_TOKENS, Message, Outcome, Role, Usage,
};
pub use reasoning::Signature;
pub use v2::USERS_COMMAND;

use json::{Json, Object};
use std::ops::Range;
use std::sync::Arc;

/// Whose messages these are.
#[derive(Clone, Copy, Debug, serde::Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// `{info, parts}`.
    V1,
    /// `{messages, tokens?, model?, snapshot?, subpath?}`: a hook message and the tool messages
    /// that answer it.
    V2,
}

/// Reads one message. What cannot be read keeps its place and its size.
pub fn read(format: Format, json: &str) -> Message {
    let json = &*json::well_formed(json);
    let read = match format {
        Format::V1 => serde_json::from_str::<Object<v1::Entry>>(json)
            .map(|entry| v1::read(&entry.info, &entry.parts)),
        Format::V2 => serde_json::from_str::<Object<v2::Step>>(json).map(|s| v2::read_step(&s)),
    };
    read.unwrap_or_else(|_| Message { attached: json.to_owned(), ..Message::default() })
}

fn append_line(text: &mut String, line: String) {
    if text.is_empty() {
        *text = line;
    } else if !line.is_empty() {
        text.push('\n');
        text.push_str(&line);
    }
}

fn model_id(provider: Json, model: Json) -> String {
    if model.is_present() { format!("{}/{}", provider.text(), model.text()) } else { String::new() }
}

/// A conversation's original messages: those that the host's own compaction has hidden, then
/// those that it still shows. Indices count from the first hidden one.
#[derive(Clone, Debug, Default)]
pub struct History {
    messages: Vec<Arc<Message>>,
    /// The size of the messages up to and including each one.
    running_tokens: Vec<usize>,
    hidden: usize,
}

impl History {
    pub fn all(&self) -> &[Arc<Message>] {
        &self.messages
    }

    pub fn end(&self) -> usize {
        self.messages.len()
    }

    /// The index of the first message that the host shows.
    pub fn first_shown(&self) -> usize {
        self.hidden
    }

    pub fn push(&mut self, mut message: Message) {
        let (number, chain) = self.messages.last().map_or((0, 0), |last| (last.number, last.chain));
        // Checkpoints move about in the host's list, so they must not shift their neighbours.
        (message.number, message.chain) = match message.role {
            Role::Checkpoint => (number, chain),
            _ => (number + 1, message.chained_to(chain)),
        };
        self.running_tokens.push(self.tokens(0..self.end()) + message.tokens());
        self.messages.push(Arc::new(message));
    }

    /// Marks everything so far as no longer shown by the host.
    pub fn hide_all(&mut self) {
        self.hidden = self.end();
    }

    /// Keeps the first `shown` messages that the host shows; with none, keeps nothing at all.
    pub fn truncate(&mut self, shown: usize) {
        if shown == 0 {
            self.hidden = 0;
        }
        self.messages.truncate(self.hidden + shown);
        self.running_tokens.truncate(self.hidden + shown);
    }

    /// The uncalibrated size of a span.
    pub fn tokens(&self, span: Range<usize>) -> usize {
        let before = |at: usize| at.checked_sub(1).map_or(0, |last| self.running_tokens[last]);
        before(span.end).saturating_sub(before(span.start))
    }

    /// The newest shown message with this role.
    pub fn newest(&self, role: Role) -> Option<usize> {
        (self.hidden..self.end()).rfind(|&at| self.messages[at].role == role)
    }

    /// The summary that the host shows in place of the hidden messages.
    pub fn checkpoint(&self) -> Option<&Message> {
        let leading = self.messages[self.hidden..].iter();
        leading.take_while(|message| message.role == Role::Checkpoint).last().map(Arc::as_ref)
    }

    /// Whether the agent has more to do before it answers the newest prompt.
    pub fn is_mid_turn(&self) -> bool {
        let newest = self.messages.iter().rfind(|m| matches!(m.role, Role::User | Role::Assistant));
        newest.is_some_and(|message| !message.calls.is_empty())
    }

    pub fn has_waiting_prompt(&self) -> bool {
        self.newest(Role::User) > self.newest(Role::Assistant)
    }
}

impl std::ops::Index<usize> for History {
    type Output = Message;
    fn index(&self, at: usize) -> &Message {
        &self.messages[at]
    }
}
