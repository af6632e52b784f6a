//! Reads the files that `opencode export` (V1) and `opencode session export` (V2) write.

use super::json::{Json, List, Object, shapes, well_formed};
use super::{History, Role, v1, v2};

pub const MAX_EXPORT_BYTES: usize = 256 * 1024 * 1024;

shapes! {
    struct File { info: Object<Session<'a>>, messages: Option<List<v2::Row<'a>>> }
    pub struct Session { directory: Json<'a>, location: Object<Location<'a>>, subpath: Json<'a> }
    pub struct Location { directory: Json<'a> }
}

pub struct Export {
    pub directory: String,
    pub history: History,
}

pub fn read(json: &str) -> Result<Export, String> {
    if json.len() > MAX_EXPORT_BYTES {
        return Err(format!("the export is larger than {} MiB", MAX_EXPORT_BYTES >> 20));
    }
    let json = json.trim_start_matches('\u{feff}').trim_start();
    // V1 prints this line to standard error, which `2>&1` and copying from a terminal keep.
    let json = match json.split_once('\n') {
        Some((banner, rest)) if banner.starts_with("Exporting session") => rest,
        _ => json,
    };
    let json = well_formed(json);
    let file: Object<File> = serde_json::from_str(&json)
        .map_err(|error| format!("not an OpenCode export: invalid JSON ({error})"))?;
    let rows = file.messages.as_ref().ok_or("not an OpenCode export: it has no \"messages\"")?;
    let mut history = History::default();
    for row in rows.iter() {
        let is_v1 = row.info.role.is_present();
        let message = if is_v1 {
            Some(v1::read(&row.info, &row.parts))
        } else {
            v2::read_row(row, file.info.subpath)
        };
        message.into_iter().for_each(|message| history.push(message));
    }
    if !history.all().iter().any(|message| message.role != Role::Host) {
        return Err("not an OpenCode export: it has no user or assistant message".into());
    }
    let directory = file.info.directory.text() + &file.info.location.directory.text();
    Ok(Export { directory, history })
}
