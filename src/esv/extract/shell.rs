//! Turns a shell command line into the simple commands that it runs. Nothing is executed.

use super::paths::Project;
use super::programs::Program;
use crate::text::{Pattern, pattern};
use brush_parser::ast::{
    AndOr, Command, CommandPrefixOrSuffixItem as Item, CompoundCommand, CompoundList,
    IoFileRedirectKind as Redirection, IoFileRedirectTarget, IoRedirect, Pipeline,
    SeparatorOperator, SimpleCommand,
};
use brush_parser::{ParserOptions, Token, parse_tokens, uncached_tokenize_str};

// The parser recurses and backtracks on nesting, so it only gets what it can finish quickly.
const MAX_SCRIPT_BYTES: usize = 100_000;
const MAX_SUBSTITUTIONS: usize = 100;
const MAX_PARENTHESES: usize = 4;
const MAX_COMPOUND_COMMANDS: usize = 10;
const MAX_LOOP_VALUES: usize = 50;
const MAX_INVOCATIONS: usize = 500;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Invocation {
    /// The program and its arguments, unquoted.
    pub words: Vec<String>,
    /// The command as typed, without redirections.
    pub typed: String,
    pub folder: String,
    pub redirected_to: Vec<String>,
    /// It reads an earlier command's output through a pipe.
    pub is_filter: bool,
    /// Its exit code is not the line's: a pipe, `||` or `;` follows.
    pub is_masked: bool,
    /// It runs only if the command before it succeeded.
    pub is_conditional: bool,
    /// It is a part of a script that runs in a container.
    pub is_contained: bool,
    /// It is left to run in the background.
    pub is_job: bool,
}

impl Invocation {
    /// For when its output is seen without its exit code.
    pub fn masked(&self, is_job: bool) -> Self {
        Self { is_masked: true, is_job: is_job || self.is_job, ..self.clone() }
    }
}

pub fn parse(script: &str, project: &Project, folder: &str) -> Vec<Invocation> {
    static WINDOWS_SEPARATOR: Pattern = pattern!(r"\\([A-Za-z0-9_.*])");
    let mut walk = Walk::new(project, folder, false);
    if project.is_windows() {
        walk.script(&WINDOWS_SEPARATOR.replace_all(script, "/$1"));
    } else {
        walk.script(script);
    }
    walk.found
}

/// An upper bound: a keyword may be a mere argument, so a closing one is not counted off.
fn is_too_nested(tokens: &[Token]) -> bool {
    let (mut parentheses, mut keywords) = (0_usize, 0);
    tokens.iter().any(|token| {
        match token.to_str() {
            "(" => parentheses += 1,
            ")" => parentheses = parentheses.saturating_sub(1),
            "{" | "[[" | "!" | "if" | "for" | "while" | "until" | "case" | "coproc" => {
                keywords += 1
            }
            word if has_nested_index(word) => return true,
            _ => {}
        }
        parentheses > MAX_PARENTHESES || keywords > MAX_COMPOUND_COMMANDS
    })
}

/// A word such as `a[...]` may be an assignment, so the parser tries every reading of its index.
fn has_nested_index(word: &str) -> bool {
    let index = word.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    index.len() < word.len()
        && index.starts_with('[')
        && index.matches(['[', '(', '{']).count() > MAX_PARENTHESES
}

struct Walk<'a> {
    project: &'a Project,
    folder: String,
    /// Variables whose values the script itself spells out.
    bound: Vec<(String, String)>,
    found: Vec<Invocation>,
    is_nested: bool,
}

impl<'a> Walk<'a> {
    fn new(project: &'a Project, folder: &str, is_nested: bool) -> Self {
        Self { project, folder: folder.to_owned(), bound: vec![], found: vec![], is_nested }
    }

    fn script(&mut self, script: &str) {
        let substitutions = script
            .match_indices('$')
            .filter(|(at, _)| matches!(script.as_bytes().get(at + 1), Some(b'(' | b'{' | b'[')));
        if script.len() > MAX_SCRIPT_BYTES || substitutions.count() > MAX_SUBSTITUTIONS {
            return;
        }
        let options = ParserOptions::default();
        // The tokenizer never ends if its input does on the line of an empty here-document tag.
        // A backslash can take the first newline, and the last makes the one before it a token.
        let script = format!("{script}\n\n\n");
        let Ok(tokens) = uncached_tokenize_str(&script, &options.tokenizer_options()) else {
            return;
        };
        if is_too_nested(&tokens) {
            return;
        }
        let Ok(program) = parse_tokens(&tokens, &options) else { return };
        program.complete_commands.iter().for_each(|list| self.list(list));
    }

    fn list(&mut self, list: &CompoundList) {
        for item in &list.0 {
            self.mask_earlier();
            let from = self.found.len();
            self.pipeline(&item.0.first, false);
            for next in &item.0.additional {
                match next {
                    AndOr::And(pipeline) => self.pipeline(pipeline, true),
                    AndOr::Or(pipeline) => {
                        self.mask_earlier();
                        self.pipeline(pipeline, false);
                    }
                }
            }
            if matches!(item.1, SeparatorOperator::Async) {
                self.found[from..]
                    .iter_mut()
                    .for_each(|job| (job.is_masked, job.is_job) = (true, true));
            }
        }
    }

    fn mask_earlier(&mut self) {
        self.found.iter_mut().for_each(|earlier| earlier.is_masked = true);
    }

    fn pipeline(&mut self, pipeline: &Pipeline, is_conditional: bool) {
        for (stage, command) in pipeline.seq.iter().enumerate() {
            let from = self.found.len();
            match command {
                _ if from >= MAX_INVOCATIONS => return,
                Command::Simple(simple) => self.simple(simple),
                Command::Compound(compound, redirects) => {
                    self.compound(compound);
                    let targets = redirects.iter().flat_map(|list| &list.0);
                    let targets: Vec<_> = targets.filter_map(|r| self.written_file(r)).collect();
                    if let Some(last) = self.found[from..].last_mut() {
                        last.redirected_to.extend(targets);
                    }
                }
                Command::Function(_) | Command::ExtendedTest(..) => {}
            }
            for invocation in &mut self.found[from..] {
                invocation.is_filter |= stage > 0;
                invocation.is_masked |= stage + 1 < pipeline.seq.len();
                invocation.is_conditional |= is_conditional;
            }
        }
    }

    fn compound(&mut self, compound: &CompoundCommand) {
        match compound {
            CompoundCommand::BraceGroup(group) => self.list(&group.list),
            CompoundCommand::Subshell(subshell) => {
                let folder = self.folder.clone();
                self.list(&subshell.list);
                self.folder = folder;
            }
            CompoundCommand::ForClause(clause) => {
                for value in clause.values.iter().flatten().take(MAX_LOOP_VALUES) {
                    // Nested loops multiply, whether or not they find anything.
                    if self.bound.len() >= MAX_INVOCATIONS {
                        return;
                    }
                    self.bound.push((clause.variable_name.clone(), self.expand(&value.value)));
                    self.list(&clause.body.list);
                }
            }
            CompoundCommand::IfClause(clause) => {
                self.list(&clause.condition);
                self.list(&clause.then);
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.list(&clause.1.list);
            }
            _ => {}
        }
    }

    fn simple(&mut self, command: &SimpleCommand) {
        let mut invocation = Invocation { folder: self.folder.clone(), ..Invocation::default() };
        let mut typed = Vec::new();
        for item in command.prefix.iter().flat_map(|prefix| &prefix.0) {
            match item {
                Item::AssignmentWord(_, word) if command.word_or_name.is_none() => {
                    let assignment = self.expand(&word.value);
                    let binding = assignment.split_once('=');
                    self.bound.extend(binding.map(|(name, value)| (name.into(), value.into())));
                }
                Item::AssignmentWord(_, word) => typed.push(word.value.as_str()),
                Item::IoRedirect(to) => invocation.redirected_to.extend(self.written_file(to)),
                _ => {}
            }
        }
        let assignments = typed.len();
        typed.extend(command.word_or_name.iter().map(|word| word.value.as_str()));
        for item in command.suffix.iter().flat_map(|suffix| &suffix.0) {
            match item {
                Item::Word(word) | Item::AssignmentWord(_, word) => typed.push(&word.value),
                Item::IoRedirect(to) => invocation.redirected_to.extend(self.written_file(to)),
                Item::ProcessSubstitution(..) => {}
            }
        }
        invocation.words = typed[assignments..].iter().map(|word| self.expand(word)).collect();
        invocation.typed = typed.join(" ");
        // One level only: a shell within that script stays an opaque command.
        let program = Program::of(&invocation);
        if let Some(script) = program.shell_script().filter(|_| !self.is_nested) {
            let mut inner = Walk::new(self.project, &self.folder, true);
            inner.script(script);
            for each in &mut inner.found {
                each.is_contained = program.is_contained;
            }
            return self.found.extend(inner.found);
        }
        match invocation.words.as_slice() {
            [cd, .., folder] if matches!(cd.as_str(), "cd" | "pushd" | "Set-Location") => {
                self.folder = self.project.resolve(&self.folder, folder);
            }
            _ => self.found.push(invocation),
        }
    }

    fn expand(&self, word: &str) -> String {
        static VARIABLE: Pattern = pattern!(r"\$\{?([A-Za-z_][A-Za-z0-9_]*)\}?");
        const MAX_VALUE_BYTES: usize = 1_000;
        let word = shlex::split(word).map_or_else(|| word.to_owned(), |parts| parts.join(" "));
        if self.bound.is_empty() {
            return word;
        }
        let expanded = VARIABLE.replace_all(&word, |found: &regex::Captures| {
            let binding = self.bound.iter().rfind(|(name, _)| *name == found[1]);
            let binding = binding.filter(|(_, value)| value.len() <= MAX_VALUE_BYTES);
            binding.map_or_else(|| found[0].to_owned(), |(_, value)| value.clone())
        });
        expanded.into_owned()
    }

    fn written_file(&self, redirect: &IoRedirect) -> Option<String> {
        let target = match redirect {
            IoRedirect::File(
                _,
                Redirection::Write | Redirection::Append | Redirection::Clobber,
                IoFileRedirectTarget::Filename(target),
            )
            | IoRedirect::OutputAndError(target, _) => self.expand(&target.value),
            _ => return None,
        };
        (!target.starts_with("/dev/") && !target.eq_ignore_ascii_case("nul")).then_some(target)
    }
}
