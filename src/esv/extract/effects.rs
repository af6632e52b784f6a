//! The files that a program reads, changes or deletes.

use super::files::Touch;
use super::paths::has_extension;
use super::programs::{Program, VIEWERS};
use crate::text::is_one_of;

impl Program<'_> {
    /// The files that the command names, and what it does to each.
    pub fn touches(&self) -> Vec<(Touch, String)> {
        let all = |touch, paths: &[&str]| paths.iter().map(|p| (touch, (*p).to_owned())).collect();
        let edits_in_place = self.arguments.iter().any(|flag| {
            flag.starts_with("--in-place")
                || flag.strip_prefix('-').is_some_and(|letters| {
                    letters.trim_start_matches(['E', 'r', 'n', 'p', '0']).starts_with('i')
                })
        });
        match self.name.as_str() {
            _ if self.is_contained => vec![],
            "sed" | "gsed" | "perl" => {
                let operands = self.operands("-e -f --expression -pe");
                let script_words = usize::from(!self.has_flag("-e -f --expression -pe"));
                let touch = if edits_in_place { Touch::Edited } else { Touch::Read };
                all(touch, operands.get(script_words..).unwrap_or_default())
            }
            "yq" if edits_in_place => all(Touch::Edited, self.operands("").get(1..).unwrap_or(&[])),
            "rm" | "unlink" | "del" | "remove-item" => {
                let mut paths = self.operands("");
                paths.retain(|path| !is_built(path) && !path.starts_with("Env:"));
                all(Touch::Deleted, &paths)
            }
            "touch" | "tee" | "truncate" => all(Touch::Written, &self.operands("-s -t -d -r")),
            "set-content" | "add-content" | "out-file" | "new-item" => {
                let operands = self.operands("-Value -Encoding -ItemType");
                all(Touch::Written, &operands[..operands.len().min(1)])
            }
            "mv" | "move" | "move-item" => transfer(&self.operands(""), true),
            "cp" | "ln" | "copy" | "copy-item" => transfer(&self.operands(""), false),
            "git" => match self.git_operands().as_slice() {
                ["mv", paths @ ..] => transfer(paths, true),
                ["rm", paths @ ..] if !self.has_flag("--cached") => all(Touch::Deleted, paths),
                ["restore", paths @ ..] if !self.has_flag("--staged") => {
                    all(Touch::Restored, paths)
                }
                ["checkout", "."] => all(Touch::Restored, &["."]),
                ["reset", ..] if self.has_flag("--hard") => all(Touch::Restored, &["."]),
                ["checkout", paths @ ..] => {
                    let dashes = self.arguments.iter().position(|word| word == "--");
                    let named = dashes.map(|at| self.arguments.len() - at - 1);
                    let named = named.unwrap_or(usize::from(
                        paths.last().is_some_and(|p| has_extension(p) && !self.has_flag("-b -B")),
                    ));
                    all(Touch::Restored, &paths[paths.len().saturating_sub(named)..])
                }
                _ => vec![],
            },
            name if is_one_of(name, VIEWERS) => all(Touch::Read, &self.operands("-n -c")),
            name if is_one_of(name, "rustfmt black") && !self.has_flag("--check")
                || self.has_flag("--write --fix")
                || name == "gofmt" && self.has_flag("-w") =>
            {
                let mut files = self.operands("--config");
                files.retain(|path| has_extension(path));
                all(Touch::Edited, &files)
            }
            _ => all(Touch::Edited, self.edited_manifest().as_slice()),
        }
    }

    /// Where a package manager writes down the dependency that it is told to add or remove.
    fn edited_manifest(&self) -> Option<&'static str> {
        let (manifest, verbs) = match self.name.as_str() {
            "npm" | "pnpm" | "yarn" | "bun" => ("package.json", "add install i remove uninstall"),
            "cargo" => ("Cargo.toml", "add remove"),
            "uv" | "poetry" | "pdm" => ("pyproject.toml", "add remove"),
            "bundle" => ("Gemfile", "add remove"),
            "composer" => ("composer.json", "require remove"),
            "go" => ("go.mod", "get"),
            _ => return None,
        };
        let is_elsewhere = self.package.is_some()
            || self.has_flag("-g --global --no-save -p --package --prefix -C --cwd --dry-run");
        let names_one = matches!(self.operands("")[..], [verb, _, ..] if is_one_of(verb, verbs));
        (names_one && !is_elsewhere).then_some(manifest)
    }
}

/// Removing it is part of a clean build.
fn is_built(path: &str) -> bool {
    let name = super::paths::split(path.trim_end_matches('/')).1;
    is_one_of(name, "node_modules __pycache__ .venv .next .pytest_cache")
}

fn transfer(operands: &[&str], removes_source: bool) -> Vec<(Touch, String)> {
    let Some((target, sources)) = operands.split_last() else { return vec![] };
    let mut touches = Vec::new();
    for source in sources {
        let into_folder = sources.len() > 1
            || target.ends_with(['/', '.'])
            || (has_extension(source) && !has_extension(target));
        let name = super::paths::split(source.trim_end_matches('/')).1;
        let destination = if into_folder { format!("{target}/{name}") } else { (*target).into() };
        touches.extend(removes_source.then(|| (Touch::Deleted, (*source).to_owned())));
        touches.push((Touch::Written, destination));
    }
    touches
}
