//! One spelling for a command that can be typed in many ways.

use super::achievements::LINTERS;
use super::paths::has_extension;
use super::programs::{PACKAGE_MANAGERS, Program};
use crate::text::is_one_of;

pub const FOLDER_FLAGS: &str = "-C -chdir --prefix --cwd --dir --directory --test-dir --project";
/// Their values say how to run or print, not what.
pub const STYLE_FLAGS: &str = "-o --reporter -R --format --color --progress --console --verbosity \
    --tb --output-format --log-level --loglevel";
const CLUSTER_FLAGS: &str = "--context --kube-context --namespace";
const SELECTOR_FLAGS: &str =
    "--filter --grep --test-name-pattern --testNamePattern -run --tests -Dtest --include";

impl Program<'_> {
    /// The program and its operands, with one spelling for what has several.
    pub fn words(&self) -> Vec<&str> {
        let mut words = vec![self.name.as_str()];
        words.extend(match self.name.as_str() {
            "git" => self.git_operands(),
            _ => self.operands_past(&[STYLE_FLAGS, FOLDER_FLAGS, CLUSTER_FLAGS]),
        });
        words.retain(|word| {
            let is_toolchain = word.starts_with('+') && !word.contains('/');
            let is_noise = is_toolchain || word.contains('=') || is_quantity(word);
            !is_noise
                && Some(*word) != self.package
                && !matches!(*word, "run" | "task" | "workspace")
        });
        match words[..] {
            // A workspace's runner runs a package's script.
            ["moon" | "nx" | "turbo", task, ..] if self.package.is_some() => {
                let own = self.package.and_then(|it| task.strip_prefix(it)?.strip_prefix(':'));
                words[..2].copy_from_slice(&["npm", own.unwrap_or(task)]);
                words
            }
            ["rails", "g", ..] | ["cargo", "b" | "t" | "c", ..] => {
                words[1] = ["generate", "build", "test", "check"]
                    .into_iter()
                    .find(|verb| verb.starts_with(words[1]))
                    .unwrap_or(words[1]);
                words
            }
            ["cmake", ..] if self.has_flag("--build") => vec!["make"],
            [_, script, ..]
                if self.is_interpreter()
                    && (has_extension(script)
                        || script.contains("artisan")
                        || script.contains("bin/")) =>
            {
                words.split_off(1)
            }
            _ => words,
        }
    }

    /// Each flag with what follows it, after a space or an equals sign.
    pub fn flags(&self) -> impl Iterator<Item = (&str, &str)> {
        let flags = self.arguments.iter().enumerate().filter(|(_, word)| word.starts_with('-'));
        flags.map(|(at, flag)| {
            let next = self.arguments.get(at + 1).filter(|next| !next.starts_with('-'));
            flag.split_once('=').unwrap_or((flag, next.map_or("", String::as_str)))
        })
    }
}

/// `12`, `90s` or `4G`, which a retry adjusts.
pub fn is_quantity(word: &str) -> bool {
    let unit = word.trim_start_matches(|c: char| c.is_ascii_digit());
    unit.len() < word.len() && unit.len() < 3 && unit.chars().all(|c| c.is_ascii_alphabetic())
}

/// A tool and the package script that usually runs it get the same words.
pub fn check_words<'a>(program: &'a Program) -> Vec<&'a str> {
    let mut words = program.words();
    let selectors = program.arguments.iter().filter_map(|word| word.split_once('='));
    words.extend(selectors.filter(|(flag, _)| is_one_of(flag, SELECTOR_FLAGS)).map(|(_, v)| v));
    // A solution or a configuration is the whole project, and one letter is a level of verbosity.
    words.retain(|word| {
        word.len() > 1 && !word.ends_with(".sln") && !is_one_of(word, "clean compact tsconfig.json")
    });
    // So are its usual folders, though `test` may also be the task.
    let mut at = 0..;
    words.retain(|word| {
        let is_a_task = at.next() <= Some(1) && *word == "test";
        is_a_task || !is_one_of(word, "./... //... :all src src/ lib test tests tests/")
    });
    let is_script = words.first().is_some_and(|name| is_one_of(name, PACKAGE_MANAGERS));
    let task = usize::from(is_script);
    let (usual, length): (&[&str], _) = match words.get(task..).unwrap_or_default() {
        ["vitest" | "jest" | "mocha" | "ava", ..] => (&["npm", "test"], 1),
        ["tsc" | "tsgo" | "vue-tsc" | "type-check" | "check-types", ..] => {
            (&["npm", "typecheck"], 1)
        }
        ["playwright", "test", ..] => (&["npm", "e2e"], 2),
        ["playwright", ..] => (&["npm", "e2e"], 1),
        ["cypress" | "test:e2e", ..] => (&["npm", "e2e"], 1),
        ["eslint", ..] => (&["npm", "lint"], 1),
        ["sail", "test", ..] => (&["artisan"], 1),
        _ if is_script => (&["npm"], 0),
        ["cargo" | "cross", "check" | "build", ..] => (&["cargo", "build"], 2),
        ["gradle", task, ..] if task.starts_with("compile") => (&["gradle", "build"], 2),
        ["mvn", "compile", ..] => (&["mvn", "build"], 2),
        ["mix", "compile", ..] => (&["mix", "build"], 2),
        ["sbt", "compile", ..] => (&["sbt", "build"], 2),
        ["dart", ..] => (&["flutter"], 1),
        [linter, "check" | "analyse" | "lint", ..] if is_one_of(linter, LINTERS) => {
            words.remove(1);
            (&[], 0)
        }
        ["ninja", ..] => (&["make"], 1),
        _ => (&[], 0),
    };
    words.splice(..(task + length).min(words.len()), usual.iter().copied());
    words
}

/// What follows a flag is a setting, and a temporary file may be named anew for each attempt.
pub fn deed_words<'a>(program: &'a Program) -> Vec<&'a str> {
    let mut words = program.words();
    match words[..] {
        _ if program.is_inline_script() => return vec![&program.name, "<inline script>"],
        // Their operands say where, not what: any later success settles them.
        ["git", "add" | "commit" | "push" | "pull" | "merge" | "rebase", ..] => words.truncate(2),
        ["gh", ..] => words.truncate(3),
        // A copy from elsewhere to the same file settles one whose source was wrong.
        [copy @ ("cp" | "mv" | "ln"), .., target] if has_extension(target) => {
            return vec![copy, target];
        }
        [name, "i" | "add", ..] if is_one_of(name, PACKAGE_MANAGERS) => {
            words[..2].copy_from_slice(&["npm", "install"])
        }
        [name, ..] if is_one_of(name, PACKAGE_MANAGERS) => words[0] = "npm",
        _ => {}
    }
    if program.only_moves_files() {
        return words;
    }
    let is_a_value = |word: &str| program.flags().any(|(_, value)| std::ptr::eq(value, word));
    let operands = words.split_off(words.len().min(2));
    let is_subcommand = |word: &&str| !is_a_value(word) && !word.starts_with("/tmp/");
    if words.get(1).is_some_and(|second| has_extension(words[0]) && is_a_value(second)) {
        words.pop();
    }
    words.extend(operands.into_iter().filter(is_subcommand));
    words
}
