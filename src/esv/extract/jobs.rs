//! Commands that outlive their call: in the host's background, or in a terminal of the
//! opencode-pty plugin.

use super::notices::Exit;
use super::output::ends_in_doubt;
use super::runs::{Ending, Purpose};
use super::shell::Invocation;
use super::steps::{Step, Verdict, verdict};
use super::{Ledger, Place};
use crate::text::{Pattern, head, pattern, tail};
use crate::transcript::Call;
use std::sync::Arc;

const SCREEN_BYTES: usize = 16_000;

#[derive(Clone, Debug)]
pub struct Job {
    pub id: String,
    pub script: String,
    /// Of the call that started it.
    pub reference: String,
    invocations: Arc<[Invocation]>,
    /// On the ledger's clock: its result knows nothing of later edits.
    started: usize,
}

/// The id under which a call's command goes on running. The user can also send one there.
pub fn job_id(call: &Call) -> Option<&str> {
    static STARTED: Pattern =
        pattern!(r"(?-u)^(?:Command moved to the background \(shell |<pty_spawned>\n)ID: (\w+)");
    Some(STARTED.captures(head(&call.output, 200))?.get(1)?.as_str())
}

impl Ledger {
    pub(super) fn start_job(
        &mut self,
        id: &str,
        script: &str,
        invocations: Arc<[Invocation]>,
        place: &Place,
    ) {
        let (id, script, reference) = (id.into(), script.into(), place.reference.clone());
        self.jobs.push(Job { id, script, reference, invocations, started: self.clock });
    }

    /// A server never ends, so one that is started again and says no more is no longer an error.
    pub(super) fn fold_start(&mut self, steps: &[Step], place: &Place) {
        if steps.iter().any(|step| !step.achievements.is_empty()) {
            return self.record_runs(steps, Ending::Unknown, place);
        }
        self.record_runs(steps, Ending::Running, place);
        for operation in steps.iter().filter_map(|step| step.operation.as_ref()) {
            self.failures.let_lapse(operation);
        }
    }

    /// `script` is for a command that no call started.
    pub(super) fn end_job(
        &mut self,
        id: &str,
        script: &str,
        output: &str,
        exit: Exit,
        place: &Place,
    ) {
        match self.take_job(id) {
            _ if exit == Exit::Stopped => {}
            Some(job) => self.judge(&job, &job.invocations, output, place, |steps| {
                verdict(steps, exit == Exit::Badly, output)
            }),
            None => _ = self.fold_script(script, ".", output, Some(exit), place),
        }
    }

    pub(super) fn fold_terminal_call(&mut self, call: &Call, place: &Place) {
        let id = call.argument(&["id"]).unwrap_or_default();
        match call.tool.as_str() {
            "pty_spawn" => {
                let arguments = call.argument(&["args"]).and_then(|a| serde_json::from_str(a).ok());
                let arguments: Vec<String> = arguments.unwrap_or_default();
                let words = [call.target()].into_iter().chain(arguments.iter().map(String::as_str));
                self.fold_command(&shlex::try_join(words).unwrap_or_default(), call, place);
            }
            "pty_read" => self.read_terminal(id, &call.output, place),
            tool => {
                self.jobs.retain(|job| tool != "pty_kill" || job.id != id);
                self.record_run(tool, Ending::Worked, place).purpose = Purpose::Chore;
            }
        }
    }

    /// A screen has no exit code, so it is read as the output of a pipe is.
    fn read_terminal(&mut self, id: &str, page: &str, place: &Place) {
        static LINE_NUMBER: Pattern = pattern!(r"(?m-u)^\d{5}\| |\r");
        let (opening, rest) = page.split_once('\n').unwrap_or_default();
        let (screen, closing) = rest.rsplit_once("\n\n(").unwrap_or_default();
        let screen = LINE_NUMBER.replace_all(tail(screen, SCREEN_BYTES), "");
        let (is_job, is_whole) = (opening.contains("\"running\""), closing.starts_with("End of"));
        let job = match is_whole && !is_job {
            true => self.take_job(id),
            false => self.jobs.iter().find(|job| job.id == id).cloned(),
        };
        let Some(job) = job else { return };
        let invocations: Vec<_> = job.invocations.iter().map(|each| each.masked(is_job)).collect();
        self.judge(&job, &invocations, &screen, place, |steps| {
            match verdict(steps, false, &screen) {
                Verdict::Worked if !is_whole || ends_in_doubt(&screen) => Verdict::Unknown,
                verdict => verdict,
            }
        });
    }

    fn judge(
        &mut self,
        job: &Job,
        invocations: &[Invocation],
        output: &str,
        place: &Place,
        verdict: impl Fn(&[Step]) -> Verdict,
    ) {
        let mut steps: Vec<_> = invocations.iter().map(|i| Step::of(i, &self.project)).collect();
        self.scripts.fill_in(&mut steps, output, &self.project);
        let earlier = self.runs.len();
        self.fold_verdict(verdict(&steps), &steps, output, place);
        self.runs[earlier..].iter_mut().for_each(|run| run.time = job.started);
    }

    fn take_job(&mut self, id: &str) -> Option<Job> {
        Some(self.jobs.remove(self.jobs.iter().position(|job| job.id == id)?))
    }
}
