//! When two commands are the same operation.

use super::achievements::{Achievement, MULTITASKERS, TOOLCHAINS};
use super::output::refuses;
use super::paths::{self, Project, has_extension};
use super::programs::Program;
use super::spelling::{FOLDER_FLAGS, STYLE_FLAGS, check_words, deed_words, is_quantity};
use crate::text::is_one_of;
use std::sync::Arc;

/// A check that passes without these may still fail with them.
const VARIANT_FLAGS: &str =
    "--target -race --features --all-features --release --strict --coverage";
/// They say where the work goes, so another value is other work even if this one was refused.
const TARGET_FLAGS: &str = "e env environment stage t target profile context kube-context n \
    namespace h host region cluster db database app site phase mode c config f file";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Operation {
    folder: String,
    package: Option<String>,
    /// The program, then what it works on: fewer words cover more.
    words: Vec<String>,
    /// Flags that say what is worked on, such as `--env prod`.
    settings: Vec<(String, String)>,
    variants: Vec<String>,
    is_check: bool,
    is_a_dry_run: bool,
    /// It was started by `npx` or the like.
    is_from_a_package: bool,
    /// It also runs in the folders below its own.
    is_recursive: bool,
    /// What a package script was seen to run.
    pub script: Arc<[Operation]>,
}

impl Operation {
    /// Something that is no shell command.
    pub fn named(kind: &str, name: &str) -> Self {
        Self { words: vec![format!("<{kind} {name} >")], ..Self::default() }
    }

    pub fn of(
        program: &Program,
        achievements: &[Achievement],
        folder: &str,
        project: &Project,
    ) -> Self {
        let moves =
            |flag| is_one_of(flag, FOLDER_FLAGS) || (program.name == "cmake" && flag == "--build");
        let moved = program.flags().find(|(flag, _)| moves(flag));
        let folder = moved.map_or_else(|| folder.to_owned(), |(_, to)| project.resolve(folder, to));
        let is_check = achievements.iter().any(|achievement| achievement.is_check());
        let variants =
            program.flags().map(|(flag, _)| flag).filter(|f| is_one_of(f, VARIANT_FLAGS));
        let toolchain = program
            .arguments
            .first()
            .filter(|word| program.name == "cargo" && word.starts_with('+'));
        // `make deploy ENV=prod`
        let variables = program
            .arguments
            .iter()
            .filter(|word| !word.starts_with('-'))
            .filter_map(|word| word.split_once('='));
        let settings = program.flags().chain(variables).filter(|(flag, value)| {
            let is_a_name = !value.is_empty() && !is_quantity(value) && !value.contains(['/', ' ']);
            is_a_name && !is_one_of(flag, STYLE_FLAGS) && !is_check && program.name != "git"
        });
        let words = if is_check { check_words(program) } else { deed_words(program) };
        let words = words.into_iter().enumerate().map(|(at, word)| match word {
            _ if at == 0 => paths::split(word).1,
            "." => paths::split(&folder).1,
            // Gradle's `:app:test`.
            _ if word.starts_with(':') => word.rsplit(':').next().unwrap_or(word),
            _ => word.trim_start_matches(['.', '/', '+']).trim_end_matches(['.', '/']),
        });
        Self {
            words: words.map(str::to_owned).collect(),
            package: program.package.map(|name| paths::split(name).1.to_owned()),
            settings: settings.map(|(flag, value)| (flag.into(), value.into())).collect(),
            variants: variants.map(str::to_owned).chain(toolchain.cloned()).collect(),
            is_recursive: program.has_flag("-r --recursive --workspace --workspaces -ws ./..."),
            is_a_dry_run: program.has_flag("--dry-run"),
            is_from_a_package: program.is_from_a_package,
            script: Arc::default(),
            is_check,
            folder,
        }
    }

    /// As part of a script, which may have changed folder without saying so.
    pub fn in_a_script(self) -> Self {
        Self { is_recursive: true, ..self }
    }

    /// A value that the program refused is put right in a retry, which is then the same operation.
    pub fn less_refused_settings(mut self, output: &str) -> Self {
        self.settings.retain(|(flag, value)| {
            is_one_of(flag.trim_start_matches('-'), TARGET_FLAGS) || !refuses(output, value)
        });
        self
    }

    /// Whether it names a file or a filter.
    pub fn is_narrowed(&self) -> bool {
        self.words.iter().skip(2).any(|word| !is_one_of(word, "test check build"))
            || self.words.get(1).is_some_and(|word| word.contains('.') && word != "manage.py")
    }

    /// Whether a success of this one settles a failure of the other. `npm test` covers
    /// `npm test one.spec.ts`, but not the other way round.
    pub fn covers(&self, other: &Self) -> bool {
        let is_all_it_runs = matches!(&other.script[..], [only] if self.includes(only));
        is_all_it_runs
            || self.includes(other)
            || self.script.iter().any(|step| step.includes(other))
    }

    fn includes(&self, other: &Self) -> bool {
        let differs = |(flag, value): &(String, String)| {
            other.settings.iter().any(|(same, told)| same == flag && told != value)
        };
        self.does_the_work_of(other)
            && self.reaches(other)
            && (other.is_a_dry_run || !self.is_a_dry_run)
            && !self.settings.iter().any(differs)
            && other.variants.iter().all(|variant| self.variants.contains(variant))
    }

    fn does_the_work_of(&self, other: &Self) -> bool {
        let (Some((name, tasks)), Some((other_name, others))) =
            (self.words.split_first(), other.words.split_first())
        else {
            return false;
        };
        if name != other_name {
            return self.is_another_way_to_run(other);
        }
        let has = |listed: &str| tasks.iter().any(|task| is_one_of(task, listed));
        let is_a_filter =
            |word: &String| word.contains(['.', '*']) || word.starts_with(char::is_uppercase);
        let Some(first) = others.first().map(String::as_str) else { return tasks.is_empty() };
        match tasks {
            // A bare `make` does not run `make test`, though a bare `pytest` runs any file.
            [] => first.contains('.') || (self.is_check && name != "make"),
            [verb] if name == "git" && verb == "commit" && first == "merge" => true,
            // Any whole check compiles the code.
            [_] if others == ["build"] && self.is_check && is_one_of(name, TOOLCHAINS) => true,
            _ if first == "test"
                && is_one_of(name, "gradle mvn")
                && has("check verify package") =>
            {
                true
            }
            [_, _, ..] if is_one_of(name, MULTITASKERS) && !tasks.iter().any(is_a_filter) => {
                has(first)
            }
            // A misspelled name, put right.
            [verb, wanted]
                if is_one_of(verb, "add install") && verb == first && others.len() == 2 =>
            {
                wanted.contains(&others[1]) || others[1].contains(wanted)
            }
            [verb, ..] if !self.is_check && others.len() == 1 => verb == first,
            _ => {
                tasks.len() <= others.len()
                    && tasks.iter().zip(others).all(|(own, other)| {
                        takes_in(own, other) || (self.is_check && selects(own, other))
                    })
            }
        }
    }

    fn is_another_way_to_run(&self, operation: &Self) -> bool {
        let (own, other) = (self.words.as_slice(), operation.words.as_slice());
        let module = |words: &[String]| {
            words[0].trim_end_matches(".py").rsplit('.').next().map(str::to_owned)
        };
        let is_a_test = |file: &String| {
            has_extension(file) && ["test", "spec", ".cy."].iter().any(|mark| file.contains(mark))
        };
        let has_launcher =
            |long: &[String], short: &[String]| short.len() > 1 && long[1..] == *short;
        // `npx vite build` is what `npm run build` runs.
        let runs_script = |tool: &Self, script: &Self| {
            tool.is_from_a_package
                && tool.words.len() > 1
                && script.words[0] == "npm"
                && tool.words[1..] == script.words[1..]
        };
        // `python -m tools.sync` is `tools/sync.py`.
        let is_python = own[0].ends_with(".py") || other[0].ends_with(".py");
        let names_a_test = self.is_check && own[1..].last().is_some_and(is_a_test);
        // `cargo run -- a.csv` is the program that it builds.
        let has_same_input = !self.is_check
            && own[1..] == other[1..]
            && own[1..].iter().any(|word| has_extension(word))
            && [&own[0], &other[0]].iter().any(|name| is_one_of(name, "cargo dotnet"));
        has_same_input
            || runs_script(self, operation)
            || runs_script(operation, self)
            || has_launcher(own, other)
            || has_launcher(other, own)
            || (is_python && module(own) == module(other))
            || (names_a_test && own.last() == other.last())
    }

    fn reaches(&self, other: &Self) -> bool {
        let is_in = |package: &str, folder: &str| {
            !folder.is_empty() && package.ends_with(paths::split(folder).1)
        };
        let is_below = paths::is_within(&self.folder, &other.folder);
        let is_above = paths::is_within(&other.folder, &self.folder);
        match (&self.package, &other.package) {
            (Some(own), Some(others)) => own == others,
            (Some(own), None) => {
                is_in(own, &other.folder) || (is_above && is_below && !self.is_check)
            }
            (None, Some(others)) => self.folder == other.folder || is_in(others, &self.folder),
            (None, None) if self.folder == other.folder => true,
            // From inside the folder that the other named.
            _ if self.is_check && other.words.last() == Some(&self.folder) => true,
            // The same file or target, named from two places.
            _ if !self.is_check && self.words.iter().any(|word| has_extension(word)) => true,
            _ if self.words.len() > 2 && self.words.len() == other.words.len() => {
                is_above || is_below
            }
            // Or a retry from the folder that it needs.
            _ => (is_above && self.is_recursive) || (is_below && !self.is_check),
        }
    }
}

/// A runner takes a part of a test file's name for the file.
fn selects(own: &str, other: &str) -> bool {
    let is_its_file =
        |file: &str, name| file.strip_prefix(name).is_some_and(|end| end.starts_with('.'));
    is_its_file(paths::split(other).1, own) || is_its_file(other, own) || is_its_file(own, other)
}

/// The same word, the same path from another folder, or a folder and something in it.
fn takes_in(own: &str, other: &str) -> bool {
    let ends_with =
        |long: &str, short| long.strip_suffix(short).is_some_and(|start| start.ends_with('/'));
    paths::is_within(other, own) || ends_with(own, other) || ends_with(other, own)
}
