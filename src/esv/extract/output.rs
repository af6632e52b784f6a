//! What a command's output says about how it went.

use crate::esv::redact::redacted_line;
use crate::text::{Pattern, head, pattern, tail, without_ansi};

const EVIDENCE_BYTES: usize = 160;
/// Runners print their verdict last.
const SEARCHED_BYTES: usize = 16_000;
pub const ECHOED_BYTES: usize = 300;
const SUMMARY_BYTES: usize = 300;

/// A tally or a verdict that tools print only when they have failed.
static FAILED: Pattern = pattern!(concat!(
    r"(?m-u)^[ \t]*(?:FAIL(?:ED|URE)?\b|--- FAIL|X \w|[\w -]+\sfail\s+\d+[ms]|not ok \d",
    r"|npm (?:ERR!|error)|# fail [1-9]|g?make(?:\[\d+\])?: \*\*\*)|\b[1-9]\d* (?:tests? ",
    r"|specs? )?(?:failed|failing|fail|failures?|FAILED)\b|\b(?:[Ff]ail(?:ed|ures)|FAIL|ERROR",
    r"|unreachable)(?:=|: +)[1-9]|Found [1-9]\d* errors?(?:[.,]|$| in)|[A-Z]_FAILED\b",
    r"|\w: FAIL\b|There (?:was|were) [1-9]\d* (?:error|failure)|\([1-9]\d* errors?,|ELIFECYCLE",
    r"|ERR_PNPM|(?:BUILD|Build|TEST) FAIL|(?:Some|following) tests (?i:failed)|\.\.\.Failed",
    r"|\b(?:[Bb]uild|[Rr]ebuild) [Ff]ailed\b|^[a-z]+ failed(?:$|: )|^rake aborted",
    r"|^Aborted (?:with|due)|^exit status [1-9]|exited with (?:code |status )?[1-9]",
    r"|script failed \(code|[1-9]\d* error\(s\)|\d(?:ms|s) FAIL$",
    r"|did (?:not|NOT) complete successfully|^[\w-]+\tfail\t",
));
/// An error, which a run that goes on to pass may also have logged.
static ERROR: Pattern = pattern!(concat!(
    r"(?m-u)^(?u:[^\w\n]){0,12}(?:\d+==)?(?:(?i:error|fatal|panic)(?:\[\w+\]| \w+\d)?(?:[:\]!]",
    r"| at |(?u: •))|Traceback \(most|[\w.\\]*(?:Error|Exception)(?: \[\w+\])?(?:[:)]|$)",
    r"|(?:CMake|Compilation|Database|Runtime) [Ee]rror|[Ff]ailed to |Could not find ",
    r"|An error occurred|Exception during |[\w./-]+\.go:\d+:\d+: )|error (?:TS|CS)\d+",
    r"|:\d+(?::\d+)?: error|: (?:fatal )?error: |^\w+: Error |\bfatal error occurred",
    r"|\*\*\* \[\w+\] Error|\[FAILED\]|panicked at|command not found|address already in use",
    r"|Unhandled exception|Segmentation fault|^ ?ERROR +[A-Z]|^\w+\.errors\.\w+: |: error MSB\d",
    r"|^Internal Server Error|^Unable to |An unhandled error|^ *(?u:⨯) ",
));
/// From a checker, a count of findings is a failure too.
static FINDINGS: Pattern = pattern!(concat!(
    r"(?-u)\b[1-9]\d* (?:[a-z]+ ){0,2}(?:errors?|issues?|offenses?|violations?|failure\(s\))",
    r"(?:[.:,]|$| found| detected| in)|not installed",
));
static PASSED: Pattern = pattern!(concat!(
    r"(?im-u)\b[1-9]\d* (?:passed|passing)\b|\b0 (?:failures|failed|remaining)\b|^ok\b",
    r"|\bsucce(?:ss|eded)|\bfail(?:ed|ures)?[:= ] *0\b|\bbuilt in\b|\btests passed|\bno offenses",
));
/// The program was not there, or did not understand how it was called.
static FALSE_START: Pattern = pattern!(concat!(
    r#"(?im-u)(?:command|"|\w:) not found|not recognized as|unknown (?:command|option|flag"#,
    r"|argument)|no such (?:sub)?command|missing script|(?:unrecognized|unexpected",
    r"|invalid) (?:argument|option)|^usage:|^(?:ba|z)?sh: (?u:.)*(?:permission denied",
    r"|no such file)|\balready (?:in|exists)|invalid value",
));
static TESTS_RAN: Pattern = pattern!(concat!(
    r"(?im-u)\b\d+ (?:tests?|examples?|passed|passing|failed|failing)\b",
    r"|^\s*(?:--- )?FAIL\b|assertion ?(?:error|failed)|(?:passed|tests run): +[1-9]",
));

/// The first line that states a failure. An error counts unless a summary of success follows it.
pub fn failure_line(output: &str, is_from_a_check: bool) -> Option<String> {
    let output = without_ansi(tail(output, SEARCHED_BYTES));
    let verdict = FAILED.find(&output);
    let mut errors = ERROR.find_iter(&output);
    // A traceback's last line says more than its first.
    let error = errors.next().map(|first| match first.as_str().ends_with("(most") {
        true => errors.next().unwrap_or(first),
        false => first,
    });
    let error = error.or_else(|| is_from_a_check.then(|| FINDINGS.find(&output))?);
    let is_outlived = |error: &regex::Match| {
        let later = output[error.end()..].split_once('\n').map_or("", |(_, later)| later);
        verdict.is_none() && PASSED.is_match(tail(later, SUMMARY_BYTES))
    };
    let found = error.filter(|error| !is_outlived(error)).into_iter().chain(verdict);
    found.map(|found| found.start()).min().map(|at| line_at(&output, at))
}

/// A closing tally of failures, or a JSON answer's own error, from a program that exits with 0
/// all the same.
pub fn closing_failure_line(output: &str) -> Option<String> {
    let mut lines = output.trim_end().rsplit('\n');
    let last = lines.next()?;
    let error = lines.next().filter(|field| last == "}" && field.starts_with("  \"error\": \""));
    let error = error.filter(|field| !field.ends_with("\"\""));
    let last = without_ansi(tail(last, SUMMARY_BYTES));
    let tally = FAILED.is_match(&last).then_some(&*last);
    tally.or(error).map(|line| redacted_line(line, EVIDENCE_BYTES))
}

/// For a failure that no known line states: the end of what the command said.
pub fn last_words(output: &str) -> String {
    let output = without_ansi(tail(output, SEARCHED_BYTES));
    let mut lines: Vec<_> = output.lines().rev().filter(|l| !l.trim().is_empty()).take(2).collect();
    lines.reverse();
    redacted_line(&lines.join(" "), EVIDENCE_BYTES)
}

/// The exit code that `echo "exit: $?"` printed.
pub fn echoed_exit_code(output: &str) -> Option<i64> {
    static CODE: Pattern =
        pattern!(r"(?im-u)^(?:\w+[ _])?(?:exit|rc|status|code)[ :=]{0,3}(\d{1,3})\s*$");
    CODE.captures_iter(tail(output, SEARCHED_BYTES)).last()?[1].parse().ok()
}

/// CI has not started or not ended, for which `gh` exits with an error too.
pub fn awaits_ci(output: &str) -> bool {
    static WAITING: Pattern = pattern!(r"(?-u)no checks reported|\spending\s+0\b");
    WAITING.is_match(tail(output, SEARCHED_BYTES)) && failure_line(output, false).is_none()
}

pub fn is_false_start(output: &str) -> bool {
    let output = head(output, 1_000);
    FALSE_START.is_match(output) && !TESTS_RAN.is_match(output)
}

/// Whether a line names this value as one that the program does not know or take.
pub fn refuses(output: &str, value: &str) -> bool {
    static REFUSAL: Pattern = pattern!(concat!(
        r"(?i-u)unknown|invalid|unsupported|unrecognized|no such|not (?:a )?(?:found",
        r"|valid|supported",
        r"|exist|available)|could not (?:find|resolve|add|request)|must be|expected one",
    ));
    tail(output, SEARCHED_BYTES).lines().any(|line| line.contains(value) && REFUSAL.is_match(line))
}

/// It ends on words of trouble, though on no line that is known to state a failure.
pub fn ends_in_doubt(output: &str) -> bool {
    static TROUBLE: Pattern =
        pattern!(r"(?i-u)(?:^|\s)(?:fail(?:ed|ure)|error|cannot|could not|unable to|denied)[:!\s]");
    TROUBLE.is_match(&without_ansi(tail(output, SUMMARY_BYTES))) && !ends_in_success(output)
}

pub fn ends_in_success(output: &str) -> bool {
    PASSED.is_match(&without_ansi(tail(output, SUMMARY_BYTES)))
}

pub fn shows_tests_ran(output: &str) -> bool {
    TESTS_RAN.is_match(&without_ansi(tail(output, SEARCHED_BYTES)))
}

/// The command lines that a package manager prints as it runs a script.
pub fn echoed_commands(output: &str) -> impl Iterator<Item = &str> {
    let lines = head(output, SEARCHED_BYTES).lines();
    let short = lines.filter(|line| line.len() <= ECHOED_BYTES);
    let echoed = short.filter_map(|line| line.strip_prefix("> ").or(line.strip_prefix("$ ")));
    // `package@1.0.0 build` only announces one.
    echoed.filter(|line| !line.split(' ').next().is_some_and(|first| first.contains('@'))).take(12)
}

/// `> package@1.0.0 build`
pub fn announces_script(output: &str, script: &str) -> bool {
    let mut lines = output.lines().filter_map(|line| line.strip_prefix("> ")?.split_once(' '));
    lines.any(|(package, rest)| package.contains('@') && rest.split(' ').next() == Some(script))
}

fn line_at(output: &str, at: usize) -> String {
    let start = output[..at].rfind('\n').map_or(0, |newline| newline + 1);
    redacted_line(output[start..].lines().next().unwrap_or_default(), EVIDENCE_BYTES)
}
