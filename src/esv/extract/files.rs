//! The trail of files: read, changed, deleted or restored.

use super::paths;
use indexmap::IndexMap;
use serde::Serialize;
use wildmatch::WildMatch;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    Read,
    /// Found changed by the host's snapshot.
    Noticed,
    /// The same while a subagent worked, so it counts as an edit against earlier runs.
    Delegated,
    /// Changed in place, so the file existed.
    Edited,
    /// Written whole, so the file may be new.
    Written,
    Deleted,
    /// Put back by git.
    Restored,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum FileState {
    Read,
    /// Seen to change by the host's snapshot, though no call named it: a side effect, or
    /// someone else's work.
    ChangedOnDisk,
    Changed,
    Deleted,
    /// Changed, then put back by git.
    Restored,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct FileFact {
    pub state: FileState,
    /// The index of the message that last touched the file.
    pub at: usize,
    /// Whether `git checkout -- .` would undo our change: it spares new and committed files.
    #[serde(skip)]
    restorable: bool,
    #[serde(skip)]
    pub(super) is_new: bool,
    /// When a call last changed it, on the ledger's clock.
    #[serde(skip)]
    pub edited: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Files(IndexMap<String, FileFact>);

impl Files {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &FileFact)> {
        self.0.iter().map(|(path, fact)| (path.as_str(), fact))
    }

    pub fn is_changed(&self, path: &str) -> bool {
        self.0.get(path).is_some_and(|fact| fact.state == FileState::Changed)
    }

    pub fn record(&mut self, touch: Touch, path: String, at: usize, time: usize) {
        if matches!(touch, Touch::Deleted | Touch::Restored) && !self.0.contains_key(&path) {
            let mut is_folder = path.is_empty();
            for (_, fact) in self.0.iter_mut().filter(|(p, _)| paths::is_within(p, &path)) {
                is_folder = true;
                fact.state = match touch {
                    Touch::Restored if fact.restorable => FileState::Restored,
                    Touch::Deleted if fact.state != FileState::Read => FileState::Deleted,
                    _ => continue,
                };
                fact.edited = time;
            }
            if is_folder && touch == Touch::Restored {
                return;
            }
        }
        if path.is_empty() {
            return;
        }
        if touch == Touch::Written {
            self.forget_deletions_undone_by(&path);
        }
        let is_new = matches!(touch, Touch::Written | Touch::Noticed | Touch::Delegated);
        let unseen = FileFact { state: FileState::Read, at, restorable: false, is_new, edited: 0 };
        let fact = self.0.entry(path).or_insert(unseen);
        fact.at = at;
        fact.state = match touch {
            Touch::Noticed | Touch::Delegated if fact.state == FileState::Read => {
                FileState::ChangedOnDisk
            }
            Touch::Read | Touch::Noticed => return,
            Touch::Delegated => fact.state,
            Touch::Edited | Touch::Written => FileState::Changed,
            Touch::Deleted => FileState::Deleted,
            Touch::Restored => FileState::Restored,
        };
        fact.restorable = !fact.is_new;
        if touch != Touch::Noticed {
            fact.edited = time;
        }
    }

    /// A write brings back the folders above it, and one to `a/*.c` may bring back any `a/x.c`.
    fn forget_deletions_undone_by(&mut self, written: &str) {
        let pattern = written.contains('*').then(|| WildMatch::new(written));
        let is_back = |path: &str| {
            paths::is_within(written, path) || pattern.as_ref().is_some_and(|p| p.matches(path))
        };
        self.0.retain(|path, fact| {
            fact.state != FileState::Deleted || path == written || !is_back(path)
        });
    }

    pub fn mark_committed(&mut self) {
        let kept =
            self.0.values_mut().filter(|fact| !(fact.is_new && fact.state == FileState::Deleted));
        kept.for_each(|fact| (fact.restorable, fact.is_new) = (false, false));
    }
}

/// The files named by an `apply_patch` text.
pub fn patch_touches(patch: &str) -> Vec<(Touch, String)> {
    let mut touches: Vec<(Touch, String)> = Vec::new();
    for line in patch.lines().filter_map(|line| line.strip_prefix("*** ")) {
        let Some((verb, path)) = line.split_once(": ") else { continue };
        let touch = match verb {
            "Add File" => Touch::Written,
            "Update File" => Touch::Edited,
            "Delete File" => Touch::Deleted,
            "Move to" => {
                touches.last_mut().into_iter().for_each(|source| source.0 = Touch::Deleted);
                Touch::Written
            }
            _ => continue,
        };
        touches.push((touch, path.to_owned()));
    }
    touches
}
