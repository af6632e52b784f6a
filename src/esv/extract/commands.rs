//! Folds one shell call into the ledger: the files it touched, and whether it worked.

use super::errors::Failure;
use super::files::{Touch, patch_touches};
use super::jobs::job_id;
use super::notices::Exit;
use super::output::{echoed_exit_code, is_false_start};
use super::runs::Ending;
use super::shell::{self, Invocation};
use super::steps::{Step, Verdict, blamed, verdict};
use super::working::MAX_COMMAND_BYTES;
use super::{Ledger, Place};
use crate::esv::redact::redacted_line;
use crate::text::tail;
use crate::transcript::{Call, Outcome};
use std::sync::Arc;

const PARSES_KEPT: usize = 64;

impl Ledger {
    pub(super) fn fold_command(&mut self, script: &str, call: &Call, place: &Place) {
        let was_cut_short = tail(call.output.trim_end(), 40).contains("aborted");
        if call.outcome == Outcome::Failed && was_cut_short {
            return;
        }
        let folder = call.argument(&["workdir", "cwd"]).unwrap_or(".");
        let job = job_id(call);
        let exit = match () {
            _ if call.outcome == Outcome::Failed => Some(Exit::Badly),
            _ if call.exit.is_some_and(|code| code != 0) => Some(Exit::Badly),
            _ if job.is_some()
                || call.argument(&["background", "run_in_background"]) == Some("true") =>
            {
                None
            }
            _ if place.is_users_command && call.exit.is_none() => Some(Exit::Unrecorded),
            _ => Some(Exit::Well),
        };
        let invocations = self.fold_script(script, folder, &call.output, exit, place);
        if let (Some(id), None) = (job, exit) {
            self.start_job(id, script, invocations, place);
        }
    }

    /// Without `exit` it is still running. Returns its commands.
    pub(super) fn fold_script(
        &mut self,
        script: &str,
        folder: &str,
        output: &str,
        exit: Option<Exit>,
        place: &Place,
    ) -> Arc<[Invocation]> {
        let mut invocations = self.parsed(script, folder);
        if exit == Some(Exit::Unrecorded) {
            invocations = invocations.iter().map(|each| each.masked(false)).collect();
        }
        let mut steps: Vec<_> = invocations.iter().map(|i| Step::of(i, &self.project)).collect();
        let echoed = script.contains("$?").then(|| echoed_exit_code(output)).flatten();
        let exited_badly = exit == Some(Exit::Badly) || echoed.is_some_and(|code| code != 0);

        self.fold_shell_files(&steps, script, exited_badly.then_some(output), place.at);
        self.scripts.fill_in(&mut steps, output, &self.project);
        match exit {
            None => self.fold_start(&steps, place),
            _ => self.fold_verdict(verdict(&steps, exited_badly, output), &steps, output, place),
        }
        self.follow_logs(&steps, output, place);
        invocations
    }

    pub(super) fn fold_verdict(
        &mut self,
        verdict: Verdict,
        steps: &[Step],
        output: &str,
        place: &Place,
    ) {
        match verdict {
            Verdict::Failed { evidence, has_exited } => {
                self.fold_failure(steps, evidence, has_exited, output, place)
            }
            Verdict::Worked => {
                self.fold_success(steps, place);
                self.list_commands(steps, place.at);
            }
            Verdict::Unknown => self.record_runs(steps, Ending::Unknown, place),
        }
    }

    /// The same few short commands are run over and over.
    fn parsed(&mut self, script: &str, folder: &str) -> Arc<[Invocation]> {
        let folder = self.project.resolve("", folder);
        let parse = |folder: &str| shell::parse(script, &self.project, folder).into();
        if script.len() > MAX_COMMAND_BYTES {
            return parse(&folder);
        }
        if self.parsed.len() >= PARSES_KEPT {
            self.parsed.clear();
        }
        self.parsed
            .entry((folder, script.to_owned()))
            .or_insert_with_key(|(folder, _)| parse(folder))
            .clone()
    }

    fn fold_shell_files(&mut self, steps: &[Step], script: &str, error: Option<&str>, at: usize) {
        let mut may_have_stopped = false;
        for (index, Step { invocation, program, achievements, operation }) in
            steps.iter().enumerate()
        {
            let complained = error.is_some_and(|output| {
                let complaint = format!("{}: ", program.name);
                let is_complaint =
                    |line: &str| line.starts_with(&complaint) || line.contains("cd: ");
                index + 1 == steps.len() || output.lines().any(is_complaint)
            });
            if may_have_stopped && invocation.is_conditional {
                continue;
            }
            may_have_stopped = complained || (error.is_some() && !achievements.is_empty());
            let mut touches = match program.name.as_str() {
                _ if complained => vec![],
                "apply_patch" => patch_touches(script),
                _ => program.touches(),
            };
            if !(invocation.is_contained || complained && operation.is_none()) {
                let is_a_log = |path: &&String| {
                    operation.is_some() && (path.starts_with("/tmp/") || path.ends_with(".log"))
                };
                let redirected = invocation.redirected_to.iter().filter(|path| !is_a_log(path));
                touches.extend(redirected.map(|path| (Touch::Written, path.clone())));
            }
            for (touch, path) in touches {
                let is_spelled_out = !path.contains(['$', '`']) && !path.contains("{}");
                if is_spelled_out && !invocation.folder.contains('$') && !path.starts_with("/dev/")
                {
                    self.touch(touch, &invocation.folder, &path, at);
                }
            }
        }
    }

    pub(super) fn fold_success(&mut self, steps: &[Step], place: &Place) {
        self.record_runs(steps, Ending::Worked, place);
        let doers = || steps.iter().filter(|step| !step.invocation.is_filter);
        let mut operations = doers().filter_map(|step| step.operation.as_ref()).peekable();
        if operations.peek().is_some() {
            operations.for_each(|operation| self.failures.succeed(operation));
            self.failures.move_on();
        }
    }

    fn fold_failure(
        &mut self,
        steps: &[Step],
        evidence: String,
        has_exited: bool,
        output: &str,
        place: &Place,
    ) {
        let blamed = blamed(steps, output, &evidence, has_exited, &self.failures);
        let Some(first) = blamed.first() else { return };
        // A check that was not blamed has passed, or the one after it would not have run.
        let before = steps.iter().take_while(|step| !std::ptr::eq(*step, *first)).count();
        let (earlier, rest) = steps.split_at(before);
        if earlier.iter().any(Step::is_check) && first.invocation.is_conditional {
            self.fold_success(earlier, place);
        } else {
            self.record_runs(earlier, Ending::Unknown, place);
        }
        self.record_runs(rest, Ending::Failed, place);

        let what = match first.invocation.folder.as_str() {
            "" => Step::typed(&blamed),
            folder => format!("cd {folder} && {}", Step::typed(&blamed)),
        };
        let operations = blamed.iter().filter_map(|step| step.operation.clone());
        let mut pending: Vec<_> = operations.map(|it| it.less_refused_settings(output)).collect();
        pending.dedup();
        let blocks = blamed.iter().filter_map(|step| step.achievements.first().copied()).collect();
        let is_incidental =
            blamed.iter().all(|s| s.program.is_incidental()) || is_false_start(output);
        let failure =
            Failure::new(redacted_line(&what, MAX_COMMAND_BYTES), evidence, pending, place);
        self.failures.add(Failure { blocks, ..failure }.incidental_if(is_incidental));
    }
}
