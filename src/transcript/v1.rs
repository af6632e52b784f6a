//! Reads OpenCode V1's `{info, parts}` messages, which hooks and exports share.

use super::json::{Json, List, Object, Text, Time, Tokens, shapes};
use super::{Call, Instruction, InstructionKind, Message, Outcome, Role, append_line, reasoning};

const REFUSAL: &str = "The user rejected permission to use this specific tool call";
const PLAN_APPROVAL: &str = " has been approved, you can now edit files. Execute the plan";
const NESTED_INSTRUCTIONS: &str = "<system-reminder>\nInstructions from: ";

shapes! {
    pub struct Entry { info: Object<Info<'a>>, parts: List<Part<'a>> }
    pub struct Info {
        id: Json<'a>, role: Json<'a>, summary: Json<'a>, error: Object<Named<'a>>,
        tokens: Object<Tokens<'a>>, time: Object<Time<'a>>,
        #[serde(rename = "providerID")] provider: Json<'a>,
        #[serde(rename = "modelID")] model: Json<'a>,
    }
    pub struct Named { name: Json<'a> }
    pub struct Part {
        r#type: Json<'a>, text: Json<'a>, synthetic: Json<'a>, ignored: Json<'a>, mime: Json<'a>,
        files: Json<'a>, tool: Json<'a>, prompt: Json<'a>, state: Object<State<'a>>,
        metadata: Json<'a>,
        #[serde(rename = "callID")] call_id: Json<'a>,
    }
    pub struct Marks { #[serde(rename = "opencodeComment")] comment: Json<'a> }
    pub struct State {
        status: Json<'a>, input: Json<'a>, output: Text<'a>, error: Json<'a>,
        metadata: Object<Metadata<'a>>, attachments: List<Named<'a>>,
    }
    pub struct Metadata {
        exit: Json<'a>, loaded: Json<'a>, interrupted: Json<'a>, output: Json<'a>,
    }
}

pub fn read(info: &Info, parts: &List<Part>) -> Message {
    let mut message = Message {
        id: info.id.text(),
        role: match info.role.tag() {
            "user" => Role::User,
            "assistant" if info.summary.is_true() => Role::Checkpoint,
            "assistant" => Role::Assistant,
            _ => Role::Host,
        },
        usage: info.tokens.usage(),
        model: super::model_id(info.provider, info.model),
        created_ms: info.time.created.number().unwrap_or(0.0) as u64,
        ..Message::default()
    };
    for part in parts.iter() {
        read_part(part, &mut message);
    }
    if parts.len() == 1 && message.attached.ends_with(PLAN_APPROVAL) {
        message.relayed.clone_from(&message.attached);
    }
    if message.role == Role::Assistant && is_left_out_of_requests(info, &message) {
        message.role = Role::Host;
    }
    // Such as the host's "continue", or the empty prompt that restarts a refused turn.
    if message.role == Role::User && parts.iter().all(|part| part.synthetic.is_true()) {
        message.role = Role::Host;
    }
    message.reasoning_tokens = message.reasoning_tokens.max(info.tokens.show_reasoning().into());
    message
}

/// V1 sends no failed step, and an interrupted one only if it got somewhere.
fn is_left_out_of_requests(info: &Info, message: &Message) -> bool {
    let is_empty = message.text.is_empty() && message.calls.is_empty();
    match info.error.name.tag() {
        "" => is_empty && message.reasoning_tokens == 0,
        "MessageAbortedError" => is_empty,
        _ => true,
    }
}

fn read_part(part: &Part, message: &mut Message) {
    match part.r#type.tag() {
        "text" if part.ignored.is_true() => {}
        "text" if part.synthetic.is_true() => {
            // The web app's comments on lines of code.
            if part.metadata.parse().is_some_and(|marks: Marks| marks.comment.is_present()) {
                append_line(&mut message.relayed, part.text.text());
            }
            append_line(&mut message.attached, part.text.text());
        }
        "text" => append_line(&mut message.text, part.text.text()),
        "subtask" => append_line(&mut message.text, part.prompt.text()),
        "reasoning" => reasoning::add(message, part.text, part.metadata),
        "file" if matches!(part.mime.tag(), "text/plain" | "application/x-directory") => {}
        "file" => message.media += 1,
        "patch" => message.snapshot_files.extend(part.files.strings()),
        "compaction" => message.role = Role::Checkpoint,
        "tool" => {
            let call = read_call(part);
            message.instructions.extend(nested_instructions(&part.state.metadata, &call.output));
            message.calls.push(call);
        }
        _ => {}
    }
}

fn read_call(part: &Part) -> Call {
    let state = &part.state;
    let (outcome, output) = match state.status.tag() {
        "completed" => (Outcome::Completed, state.output.to_string()),
        "error" if state.metadata.interrupted.is_true() => {
            (Outcome::Unfinished, state.metadata.output.text())
        }
        "error" => {
            let error = state.error.display();
            match error.split_once(REFUSAL) {
                Some(("" | "Error: ", rest)) => {
                    let reason = rest.strip_prefix(" with the following feedback: ");
                    (Outcome::Refused, reason.unwrap_or_default().to_owned())
                }
                _ => (Outcome::Failed, error),
            }
        }
        _ => (Outcome::Unfinished, String::new()),
    };
    Call {
        id: part.call_id.text(),
        tool: part.tool.text(),
        arguments: state.input.arguments(),
        output,
        outcome,
        exit: state.metadata.exit.number().map(|code| code as i64),
        media: state.attachments.len(),
    }
}

/// `loaded` is set by the host alone, so a file that imitates the reminder gains nothing.
fn nested_instructions(metadata: &Metadata, output: &str) -> Option<Instruction> {
    let first_loaded = metadata.loaded.strings().into_iter().next()?;
    let start = output.rfind(&format!("{NESTED_INSTRUCTIONS}{first_loaded}"))?;
    Some(Instruction { kind: InstructionKind::Nested, text: output[start..].to_owned() })
}
