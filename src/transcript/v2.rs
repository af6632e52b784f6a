//! Reads OpenCode V2's messages: as its hooks present them, and as it stores and exports them.

use super::json::{Json, List, Object, Text, Tokens, shapes};
use super::{Call, Instruction, InstructionKind, Message, Outcome, Role, append_line, reasoning};

const CHECKPOINT: &str = "<conversation-checkpoint>";
// User-role texts that the host writes, but stores with metadata as it does a prompt.
pub const USERS_COMMAND: &str = "The following shell command was executed by the user:\n";
const NEW_FOLDER: &str = "The working directory has been";

const GOAL: &str = "A goal is now active for this session.";

shapes! {
    // A hook message with the tool messages that answer it, and what the host stored of it.
    pub struct Step {
        messages: List<Sent<'a>>, tokens: Object<Tokens<'a>>, model: Object<ModelRef<'a>>,
        snapshot: Object<Snapshot<'a>>, subpath: Json<'a>,
    }
    pub struct Snapshot { files: Json<'a> }
    pub struct Sent { id: Json<'a>, role: Json<'a>, content: List<Part<'a>>, metadata: Json<'a> }
    pub struct ModelRef { id: Json<'a>, #[serde(rename = "providerID")] provider: Json<'a> }
    pub struct Part {
        r#type: Json<'a>, text: Json<'a>, id: Json<'a>, name: Json<'a>, input: Json<'a>,
        result: Object<Typed<'a>>, state: Object<State<'a>>, metadata: Object<PartMetadata<'a>>,
        provider_metadata: Json<'a>, native: Json<'a>,
    }
    pub struct PartMetadata { attachment: Json<'a>, exit: Json<'a> }
    pub struct Typed { r#type: Json<'a>, value: Json<'a>, text: Text<'a>, message: Json<'a> }
    pub struct State {
        status: Json<'a>, input: Json<'a>, content: List<Typed<'a>>, error: Object<Typed<'a>>,
        metadata: Object<PartMetadata<'a>>,
    }
    pub struct File { mime: Json<'a> }
    // A row of either host's export; V1 fills `info` and `parts` only.
    pub struct Row {
        info: Object<super::v1::Info<'a>>, parts: List<super::v1::Part<'a>>,
        id: Json<'a>, r#type: Json<'a>, text: Json<'a>, summary: Json<'a>, files: List<File<'a>>,
        skills: List<Part<'a>>, content: List<Part<'a>>, tokens: Object<Tokens<'a>>,
        model: Object<ModelRef<'a>>, snapshot: Object<Snapshot<'a>>,
    }
}

impl Snapshot<'_> {
    /// It names them from the repository's root, in which the project is at `subpath`.
    fn files_below(&self, subpath: Json) -> Vec<String> {
        let below = |file: String| match file.strip_prefix(&format!("{}/", subpath.text())) {
            Some(inside) => inside.to_owned(),
            None => file,
        };
        self.files.strings().into_iter().map(below).collect()
    }
}

pub fn read_step(step: &Step) -> Message {
    let Some(first) = step.messages.first() else { return Message::default() };
    let mut message = Message {
        id: first.id.text(),
        usage: step.tokens.usage(),
        model: super::model_id(step.model.provider, step.model.id),
        snapshot_files: step.snapshot.files_below(step.subpath),
        ..Message::default()
    };
    for part in step.messages.iter().flat_map(|sent| sent.content.iter()) {
        read_part(part, &mut message);
    }
    message.reasoning_tokens = message.reasoning_tokens.max(step.tokens.show_reasoning().into());
    let is_prompt = first.metadata.is_present()
        && ![USERS_COMMAND, NEW_FOLDER].iter().any(|start| message.text.starts_with(start));
    match first.role.tag() {
        "user" if message.text.starts_with(CHECKPOINT) => message.role = Role::Checkpoint,
        "user" if is_prompt => message.role = Role::User,
        // Without an id it is the host's notice of the last allowed step.
        "assistant" if first.id.is_present() => message.role = Role::Assistant,
        role => read_host_text(&mut message, role),
    }
    message
}

/// `None` for rows that never reach the model.
pub fn read_row(row: &Row, subpath: Json) -> Option<Message> {
    let mut message = Message {
        id: row.id.text(),
        text: row.text.text(),
        usage: row.tokens.usage(),
        model: super::model_id(row.model.provider, row.model.id),
        snapshot_files: row.snapshot.files_below(subpath),
        media: row.files.iter().filter(|file| !file.mime.tag().starts_with("text/")).count(),
        ..Message::default()
    };
    row.skills.iter().for_each(|skill| append_line(&mut message.attached, skill.text.text()));
    row.content.iter().for_each(|part| read_part(part, &mut message));
    match row.r#type.tag() {
        "user" => message.role = Role::User,
        "assistant" => message.role = Role::Assistant,
        "compaction" => (message.role, message.text) = (Role::Checkpoint, row.summary.text()),
        kind @ ("synthetic" | "system" | "skill") => read_host_text(&mut message, kind),
        _ => return None,
    }
    Some(message)
}

/// What the user typed after `/goal`.
fn objective(text: &str) -> Option<String> {
    let (_, rest) = text.strip_prefix(GOAL)?.split_once("<untrusted_objective>\n")?;
    let (escaped, _) = rest.split_once("\n</untrusted_objective>")?;
    Some(escaped.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"))
}

fn read_host_text(message: &mut Message, role: &str) {
    message.relayed = objective(&message.text).unwrap_or_default();
    let kind = match message.text.trim_start() {
        "" => return,
        _ if role == "system" => InstructionKind::Update,
        text if text.starts_with("Instructions from: ") => InstructionKind::Nested,
        // What is open or selected in the editor, which is a file's text.
        text if text.starts_with("<system-reminder>Note: The user ") => return,
        text if text.starts_with("<system-reminder>")
            && crate::text::head(text, 80).contains(" mode") =>
        {
            InstructionKind::Mode
        }
        text if text.starts_with("<system-reminder>") || text.starts_with(NEW_FOLDER) => {
            InstructionKind::Update
        }
        _ => return,
    };
    message.instructions.push(Instruction { kind, text: message.text.clone() });
}

fn read_part(part: &Part, message: &mut Message) {
    let call = |input: Json| Call {
        id: part.id.text(),
        tool: part.name.text(),
        arguments: input.arguments(),
        ..Call::default()
    };
    match part.r#type.tag() {
        "text" => {
            let added = ["Attached file: ", "<skill_content"];
            let is_attached = part.metadata.attachment.is_present()
                || added.iter().any(|start| part.text.tag().starts_with(start));
            let target = if is_attached { &mut message.attached } else { &mut message.text };
            append_line(target, part.text.text());
        }
        "reasoning" => {
            let metadata =
                if part.native.is_present() { part.native } else { part.provider_metadata };
            reasoning::add(message, part.text, metadata);
        }
        "media" => message.media += 1,
        "tool-call" => message.calls.push(call(part.input)),
        "tool-result" => {
            let id = part.id.text();
            let unanswered =
                |call: &&mut Call| call.id == id && call.outcome == Outcome::Unfinished;
            if let Some(call) = message.calls.iter_mut().find(unanswered) {
                read_result(&part.result, call);
            }
        }
        "tool" => {
            let mut call = call(part.state.input);
            if matches!(part.state.status.tag(), "completed" | "error") {
                read_state(&part.state, &mut call);
            }
            message.calls.push(call);
        }
        _ => {}
    }
}

fn read_result(result: &Typed, call: &mut Call) {
    match result.r#type.tag() {
        "content" => {
            let content = result.value.parse().unwrap_or_default();
            read_state(&State { content, ..State::default() }, call);
        }
        "error" if result.value.raw().starts_with('{') => {
            read_state(&result.value.parse().unwrap_or_default(), call);
        }
        "error" => (call.outcome, call.output) = (Outcome::Failed, result.value.display()),
        _ => (call.outcome, call.output) = (Outcome::Completed, result.value.display()),
    }
}

fn read_state(state: &State, call: &mut Call) {
    call.outcome = match state.error.r#type.tag() {
        "" if !state.error.message.is_present() => Outcome::Completed,
        "aborted" => Outcome::Unfinished,
        // A rule of the host's, not the user, wrote the other kind of rejection.
        "permission.rejected" if !state.error.message.tag().starts_with("Permission denied") => {
            Outcome::Refused
        }
        _ => Outcome::Failed,
    };
    call.output = state.error.message.text();
    for item in state.content.iter() {
        match item.r#type.tag() {
            "text" => append_line(&mut call.output, item.text.to_string()),
            _ => call.media += 1,
        }
    }
    let last = state.content.last().map_or("", |item| &item.text);
    let stated = last.strip_prefix("Exited with code ").and_then(|code| code.parse().ok());
    call.exit = state.metadata.exit.number().map(|code| code as i64).or(stated);
    if last == "Timed out before completion" || last.starts_with("Killed by SIG") {
        call.outcome = Outcome::Failed;
    }
}
