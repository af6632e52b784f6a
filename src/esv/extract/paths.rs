//! One spelling for each file: forward slashes, relative to the project where it lies inside.

#[derive(Clone, Debug, Default)]
pub struct Project {
    root: String,
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic())
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '~']) || has_drive(path)
}

/// Resolves `.` and `..` by their spelling alone.
fn tidy(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && parts.last().is_some_and(|last| *last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    format!("{}{}", if path.starts_with('/') { "/" } else { "" }, parts.join("/"))
}

impl Project {
    pub fn new(directory: &str) -> Self {
        Self { root: tidy(&directory.replace('\\', "/")) }
    }

    pub fn is_windows(&self) -> bool {
        has_drive(&self.root)
    }

    /// `path` as seen from `folder`, which is itself a result of this function. The root is "".
    pub fn resolve(&self, folder: &str, path: &str) -> String {
        let mut path = path.trim().replace('\\', "/");
        // Git Bash spells D:/x as /d/x.
        if let [b'/', drive, b'/', ..] = *path.as_bytes()
            && self.is_windows()
        {
            path = format!("{}:{}", drive as char, &path[2..]);
        }
        let full = match () {
            _ if is_absolute(&path) => tidy(&path),
            _ if is_absolute(folder) => tidy(&format!("{folder}/{path}")),
            _ if self.root.is_empty() => return tidy(&format!("./{folder}/{path}")),
            _ => tidy(&format!("{}/{folder}/{path}", self.root)),
        };
        let Some((start, rest)) = full.split_at_checked(self.root.len()) else { return full };
        let is_root =
            start == self.root || (self.is_windows() && start.eq_ignore_ascii_case(&self.root));
        match rest.strip_prefix('/') {
            _ if !is_root || self.root.is_empty() => full,
            Some(inside) => inside.to_owned(),
            None if rest.is_empty() || self.root == "/" => rest.to_owned(),
            None => full,
        }
    }
}

/// The folder with its closing slash, and the file's name.
pub fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

pub fn is_within(path: &str, folder: &str) -> bool {
    match path.strip_prefix(folder) {
        Some(_) if folder.is_empty() => !is_absolute(path),
        Some(rest) => rest.is_empty() || rest.starts_with('/'),
        None => false,
    }
}

pub fn has_extension(path: &str) -> bool {
    let extension = split(path).1.rsplit_once('.').map(|(_, extension)| extension);
    extension.is_some_and(|extension| extension.starts_with(|c: char| c.is_ascii_alphabetic()))
}
