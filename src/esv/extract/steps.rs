//! The simple commands of one command line: how the line ended, and which of them is to blame.

use super::achievements::Achievement;
use super::errors::Failures;
use super::files::Touch;
use super::operations::Operation;
use super::output::{
    announces_script, awaits_ci, closing_failure_line, ends_in_doubt, ends_in_success,
    failure_line, last_words, shows_tests_ran,
};
use super::paths::Project;
use super::programs::{PACKAGE_MANAGERS, Program};
use super::shell::Invocation;
use crate::text::is_one_of;

pub struct Step<'a> {
    pub invocation: &'a Invocation,
    pub program: Program<'a>,
    pub achievements: Vec<Achievement>,
    /// None for a program that only looks.
    pub operation: Option<Operation>,
}

/// How a command line ended, as far as its exit code and output show.
pub enum Verdict {
    Worked,
    Failed {
        evidence: String,
        /// The exit code says so, which a command before a pipe does not set.
        has_exited: bool,
    },
    /// A probe such as `grep` set the exit code, which says nothing about the rest.
    Unknown,
}

impl<'a> Step<'a> {
    pub fn of(invocation: &'a Invocation, project: &Project) -> Self {
        let program = Program::of(invocation);
        if program.only_looks() {
            return Self { invocation, program, achievements: vec![], operation: None };
        }
        let achievements = program.achievements();
        let operation = Some(Operation::of(&program, &achievements, &invocation.folder, project));
        Self { invocation, program, achievements, operation }
    }

    pub fn is_check(&self) -> bool {
        self.achievements.iter().any(|achievement| achievement.is_check())
    }

    pub fn typed(chain: &[&Self]) -> String {
        chain.iter().map(|step| step.invocation.typed.as_str()).collect::<Vec<_>>().join(" && ")
    }

    fn prints_a_file(&self) -> bool {
        !self.invocation.is_filter
            && self.invocation.redirected_to.is_empty()
            && (matches!(self.program.name.as_str(), "grep" | "rg")
                || self.program.has_flag("diff show logs")
                || self.program.touches().iter().any(|(touch, _)| *touch == Touch::Read))
    }
}

pub fn verdict(steps: &[Step], exited_badly: bool, output: &str) -> Verdict {
    let doers = || steps.iter().filter(|step| step.operation.is_some());
    if doers().next().is_none() {
        // A query can fail behind a pipe too, though that is no error of the work.
        let is_a_query =
            |step: &Step| step.invocation.is_masked && step.program.has_flag("info view search");
        let has_failed = || {
            steps.iter().any(is_a_query)
                && !steps.iter().any(Step::prints_a_file)
                && failure_line(output, false).is_some()
        };
        return if exited_badly || has_failed() { Verdict::Unknown } else { Verdict::Worked };
    }
    // Watching prints every stage, and ends when CI does.
    let may_be_early = |step: &Step| {
        step.program.name == "gh" && (exited_badly || !step.program.has_flag("--watch"))
    };
    if doers().any(may_be_early) && awaits_ci(output) {
        return Verdict::Unknown;
    }
    let failure_line = || failure_line(output, doers().any(Step::is_check));
    if exited_badly {
        let last_that_can_fail = steps
            .iter()
            .rfind(|step| !is_one_of(&step.program.name, "echo tail head tee select-object"));
        let is_a_doer = last_that_can_fail.is_some_and(|step| step.operation.is_some());
        let evidence = failure_line().or_else(|| is_a_doer.then(|| last_words(output)));
        return evidence
            .map_or(Verdict::Unknown, |evidence| Verdict::Failed { evidence, has_exited: true });
    }
    let evidence = match doers().any(|step| step.invocation.is_masked) {
        true => failure_line(),
        false if doers().all(|step| step.program.name == "git" || step.program.is_incidental()) => {
            None
        }
        false => closing_failure_line(output),
    };
    // A file or a diff in the same output may quote a failure.
    let may_be_quoted = || {
        steps.iter().any(Step::prints_a_file)
            && doers().all(|step| step.invocation.redirected_to.is_empty())
    };
    match evidence {
        Some(_) if may_be_quoted() => Verdict::Unknown,
        Some(evidence) => Verdict::Failed { evidence, has_exited: false },
        None if doers().any(|step| step.invocation.is_masked && step.is_check())
            && ends_in_doubt(output) =>
        {
            Verdict::Unknown
        }
        // Starting a server is all that there is to it, but a check has yet to end.
        None if doers().any(|step| step.invocation.is_job && !step.achievements.is_empty())
            && !ends_in_success(output) =>
        {
            Verdict::Unknown
        }
        None => Verdict::Worked,
    }
}

/// The output does not say which command of several failed: checks, and what failed before, are the
/// likely ones. Tests that left no trace were never reached.
pub fn blamed<'s, 'a>(
    steps: &'s [Step<'a>],
    output: &str,
    evidence: &str,
    has_exited: bool,
    failures: &Failures,
) -> Vec<&'s Step<'a>> {
    let sets_the_code = |step: &Step| {
        step.operation.is_some() && !step.invocation.is_masked && !step.invocation.is_filter
    };
    let is_by_code = has_exited && steps.iter().any(sets_the_code) && !shows_tests_ran(output);
    let doers = || {
        steps
            .iter()
            .filter(|step| if is_by_code { sets_the_code(step) } else { step.operation.is_some() })
    };
    let failed_before = |step: &Step| step.operation.iter().any(|op| failures.is_failing(op));
    // A package manager announces each script as it starts it.
    let was_started = |step: &&Step| {
        let is_a_script = is_one_of(&step.program.name, PACKAGE_MANAGERS);
        is_a_script
            && step.program.words().get(1).is_some_and(|name| announces_script(output, name))
    };
    if let Some(last) = doers()
        .rfind(was_started)
        .filter(|_| doers().all(|step| is_one_of(&step.program.name, PACKAGE_MANAGERS)))
    {
        return vec![last];
    }
    let is_named = |step: &&Step| {
        !step.is_check()
            && step
                .invocation
                .words
                .first()
                .is_some_and(|program| program.contains('/') && evidence.contains(program))
    };
    let mut blamed: Vec<_> = doers().rfind(is_named).into_iter().collect();
    if blamed.is_empty() {
        blamed.extend(doers().filter(|step| step.is_check()));
    }
    if blamed.is_empty() {
        blamed.extend(doers().rfind(|step| failed_before(step)));
    }
    if blamed.is_empty() {
        blamed.extend(doers().rfind(|step| !step.invocation.is_filter));
    }
    let is_a_test = |step: &&Step| step.achievements.first() == Some(&Achievement::Tests);
    if blamed.iter().any(is_a_test) && !blamed.iter().all(is_a_test) {
        let tests_ran = shows_tests_ran(output);
        blamed.retain(|step| is_a_test(step) == tests_ran);
    }
    blamed
}
