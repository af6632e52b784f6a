//! What a program's success is evidence of.

use super::programs::{PACKAGE_MANAGERS, Program};
use crate::text::is_one_of;
use indexmap::IndexSet;
use serde::Serialize;

/// What a successful run is evidence of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Achievement {
    Tests,
    Build,
    Lint,
    Commit,
    Push,
    Merge,
    PullRequest,
    Deploy,
}

/// Their tests and checks compile the code first.
pub const TOOLCHAINS: &str =
    "cargo cross go gradle mvn dotnet mix swift sbt stack cabal zig bazel xcodebuild";
/// They take several tasks at once.
pub const MULTITASKERS: &str = "gradle mvn sbt make";
const TASK_RUNNERS: &str = "make just task rails composer turbo nx moon deno";
pub const TEST_RUNNERS: &str = "pytest vitest jest mocha ava nextest rspec phpunit pest ctest \
    unittest tox playwright cypress karma bats";
pub const TYPE_CHECKERS: &str = "tsc tsgo mypy pyright";
pub const LINTERS: &str = "eslint oxlint biome ultracite ruff flake8 pylint shellcheck rubocop \
    clippy credo phpstan psalm tflint ktlint detekt swiftlint stylelint markdownlint yamllint \
    prettier black hadolint hlint sqlfluff staticcheck checkstyle";

impl Achievement {
    pub fn is_check(self) -> bool {
        matches!(self, Self::Tests | Self::Build | Self::Lint)
    }
}

impl Program<'_> {
    /// For a program that does more than look. The main one comes first.
    pub fn achievements(&self) -> Vec<Achievement> {
        use Achievement::*;
        if self.is_incidental() || self.has_flag("--dry-run") {
            return vec![];
        }
        let words = self.words();
        let leading = &words[..words.len().min(3)];
        match leading {
            ["git", "commit", ..] => return vec![Commit],
            ["git", "push", ..] => return vec![Push],
            ["git", "merge", ..] | ["gh", "pr", "merge"] => return vec![Merge],
            ["gh", "pr", "create"] => return vec![PullRequest, Push],
            ["gh", "pr", "checks"] | ["gh", "run", "watch"] => return vec![Tests, Build, Lint],
            ["gh", "release", "create"]
            | ["kubectl" | "terraform" | "tofu", "apply", ..]
            | ["helm", "upgrade" | "install", ..]
            | ["gem" | "docker", "push", ..]
            | ["twine", "upload", ..] => return vec![Deploy],
            ["mvn", ..] if self.has_flag("package install verify") => {
                return if self.has_flag("-DskipTests") { vec![Build] } else { vec![Tests, Build] };
            }
            ["gradle", "build" | "check", ..] => return vec![Build, Tests, Lint],
            ["git" | "gh", ..] | [_, "install" | "add" | "i", ..] | [_, _, "install" | "add"] => {
                return vec![];
            }
            [.., "migrate", "deploy"] => return vec![],
            ["make" | "ninja"] | ["make", "all"] => return vec![Build],
            _ => {}
        }
        let compiles = is_one_of(&self.name, TOOLCHAINS);
        let runs_tasks = compiles
            || is_one_of(&self.name, PACKAGE_MANAGERS)
            || is_one_of(&self.name, TASK_RUNNERS);
        let meaning = |stem: &str| match stem.to_ascii_lowercase().as_str() {
            "test" | "tests" | "spec" | "e2e" => Some(Tests),
            "build" | "synth" | "compile" | "assemble" | "typecheck" | "gcc" | "clang" => {
                Some(Build)
            }
            "lint" | "fmt" | "format" | "vet" | "analyze" | "analyse" => Some(Lint),
            "check" if runs_tasks => Some(Lint),
            "ci" | "verify" if runs_tasks && self.name != "npm" => Some(Tests),
            "deploy" | "publish" | "release" => Some(Deploy),
            tool if is_one_of(tool, TEST_RUNNERS) => Some(Tests),
            tool if is_one_of(tool, TYPE_CHECKERS) => Some(Build),
            tool => is_one_of(tool, LINTERS).then_some(Lint),
        };
        let stems = words
            .iter()
            .take(if compiles { 5 } else { 3 })
            .flat_map(|word| parts(word.rsplit('/').next().unwrap_or(word)));
        let mut found: Vec<_> = stems.filter_map(meaning).collect();
        // After another program's first word come its targets.
        if !is_one_of(&self.name, MULTITASKERS) {
            found.truncate(1);
        }
        found.extend(self.has_flag("--test").then_some(Tests));
        let checks_types = leading.iter().any(|word| word.contains("check") || *word == "analyze");
        if found.iter().any(|&kind| (compiles && kind.is_check()) || (kind == Lint && checks_types))
        {
            found.push(Build);
        }
        found.into_iter().collect::<IndexSet<_>>().into_iter().collect()
    }
}

/// `test:unit`, `check-types` and `compileJava` each have two.
fn parts(word: &str) -> impl Iterator<Item = &str> {
    let pieces = word.as_bytes().chunk_by(|before, after| {
        before.is_ascii_alphanumeric() && (after.is_ascii_lowercase() || after.is_ascii_digit())
    });
    pieces.filter_map(|piece| str::from_utf8(piece).ok())
}
