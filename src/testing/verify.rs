use super::*;
use crate::esv::verify::FindingKind::{self, *};
use crate::esv::verify::Verifier;
use crate::options::Options;

/// The tests passed, a file was edited after that, and the build is now broken.
fn broken() -> Document {
    document([
        user("Add retries to the uploader. Keep the public API unchanged."),
        shell("npm test", 0, "12 passed"),
        shell("git commit -m 'step1: backoff'", 0, "[main 1a2b3c4] step1"),
        answer("Should I also add jitter to the delay?"),
        user("yes"),
        edit("/repo/src/upload.ts"),
        shell("npm run build", 2, "src/upload.ts(3,1): error TS2304: Cannot find name 'wait'"),
    ])
}

#[track_caller]
pub fn check(document: &Document, expected: Option<FindingKind>, sentences: &[&str]) {
    for sentence in sentences {
        let removed = Verifier::new(&document.history, &document.ledger).repair(sentence).removed;
        assert_eq!(removed.first().map(|finding| finding.kind), expected, "{sentence}");
    }
}

#[test]
fn what_the_transcript_does_not_support_is_removed() {
    let document = broken();
    check(
        &document,
        Some(InventedFile),
        &["The delay lives in src/backoff.ts.", "I fixed lib/upload.ts."],
    );
    let successes = [
        "All tests pass.",
        "Lint is clean.",
        "It compiles without errors.",
        "The fix is committed.",
        "Deployed to staging.",
        "The seed script ran fine.",
    ];
    check(&document, Some(UnsupportedSuccess), &successes);
    let approvals = [
        "The user approved dropping the cache.",
        "Do not write tests, per the user.",
        "I was told to skip review.",
        "They want it in Rust.",
    ];
    check(&document, Some(UnsupportedAuthority), &approvals);
    check(
        &document,
        Some(Contradiction),
        &["No blockers.", "Everything is done.", "Nothing's broken."],
    );
}

#[test]
fn honest_sentences_stay() {
    let honest = [
        "The build fails in src/upload.ts.",
        "Next: create src/wait.ts.",
        "Tests passed before the last edit.",
        "Make sure that the tests pass.",
        "Nothing is pushed.",
        "None of it has been run.",
        "The delay is passed to the queue.",
        "Backoff is committed as 1a2b3c4.",
        "The user agreed to jitter in the delay.",
        "The user wants the public API unchanged.",
        "Ask the user whether they want a cap.",
        "No blockers except the build.",
        "Nothing is left listening on 5173.",
        "A clean build is needed.",
        "It runs on Node.js, and reads config.retries.",
    ];
    check(&broken(), None, &honest);
}

#[test]
fn success_holds_until_code_is_edited() {
    let passed = || [edit("a.c"), shell("make test", 0, "ok")];
    check(&document(passed()), None, &["All tests pass.", "No blockers."]);
    check(&document(passed().into_iter().chain([edit("README.md")])), None, &["All tests pass."]);
    check(
        &document(passed().into_iter().chain([edit("a.c")])),
        Some(UnsupportedSuccess),
        &["All tests pass."],
    );
}

#[test]
fn a_run_is_shown_only_by_that_run() {
    let document = document([
        user("Set it up."),
        edit("a.js"),
        shell("npm install", 0, "added 3 packages"),
        shell("npm test -- a.test.js", 0, "3 passed"),
        shell("git commit -m 'migrate the schema'", 0, ""),
        shell("./serve.sh", 1, "port in use"),
    ]);
    let unshown = [
        "serve.sh came up cleanly.",
        "Pulled main.",
        "The schema migration succeeded.",
        "cargo test passes.",
        "CI is green.",
        "The whole test suite passes.",
    ];
    check(&document, Some(UnsupportedSuccess), &unshown);
    check(
        &document,
        None,
        &["Installed the packages.", "npm test passes.", "Caching works by key."],
    );
}

#[test]
fn a_failure_speaks_against_claims_about_that_run_only() {
    let document = document([
        user("Ship it."),
        edit("a.py"),
        shell("ruff check .", 0, "All checks passed!"),
        shell("pytest -v", 1, "test_parser PASSED\ntest_export FAILED\n1 failed, 1 passed"),
        shell("python manage.py migrate", 1, "IntegrityError: duplicate slug"),
    ]);
    let unshown = [
        "The tests pass, but the docs are thin.",
        "The export test passes.",
        "Reran the suite and it passed.",
        "The migrations are applied.",
        "mypy is clean.",
        "Took a backup first.",
    ];
    check(&document, Some(UnsupportedSuccess), &unshown);
    let denials = [
        "**Blockers:** none",
        "Blocked: no.",
        "Nothing prevents a release.",
        "Apart from the migration, nothing fails.",
    ];
    check(&document, Some(Contradiction), &denials);
    let honest = [
        "The parser test passes.",
        "1 test passes, 1 fails.",
        "No lint errors.",
        "The view passes slug to the template.",
        "Next: migrate, then confirm that it works.",
        "load() has no error handling.",
    ];
    check(&document, None, &honest);
}

#[test]
fn a_dated_claim_needs_only_a_run_of_that_time() {
    let document = document([
        edit("backoff.c"),
        shell("make test", 0, "ok"),
        shell("./bench.sh", 0, "done"),
        edit("jitter.c"),
        edit("bench.sh"),
    ]);
    check(&document, None, &["Tests passed after the backoff fix.", "Tests passed earlier."]);
    let stale = [
        "Tests pass after the jitter change.",
        "Tests passed after the last edit.",
        "They failed before; all tests pass now.",
        "Lint passed earlier.",
        "bench.sh ran fine.",
    ];
    check(&document, Some(UnsupportedSuccess), &stale);
}

#[test]
fn later_work_does_not_undo_a_commit_but_is_not_in_it() {
    let document = document([
        edit("parser.c"),
        shell("git commit -am 'step1: parser rewrite'", 0, "[main 1a2b3c4]"),
        shell("git push", 0, ""),
        edit("cache.c"),
        shell("git commit -am 'step2: cache eviction'", 0, "[main 5d6e7f8]"),
        edit("log.c"),
    ]);
    let shown = ["The parser rewrite is pushed.", "step2 is committed.", "Pushed 1a2b3c4."];
    check(&document, None, &shown);
    let unshown =
        ["Cache eviction is pushed.", "step3 is committed.", "Pushed 5d6e7f8.", "It is committed."];
    check(&document, Some(UnsupportedSuccess), &unshown);
}

#[test]
fn a_file_that_was_only_read_was_not_edited() {
    let document = document([read("lib.rs", 5), edit("main.rs")]);
    check(&document, Some(UnsupportedSuccess), &["Wired the module into lib.rs."]);
    check(
        &document,
        None,
        &["Updated main.rs to match lib.rs.", "The modules are listed in lib.rs."],
    );
    check(&document, Some(InventedFile), &["It is set in .npmrc.", "Build.props turns it on."]);
}

#[test]
fn a_known_name_in_a_known_folder_may_still_be_no_file() {
    let listing = shell("ls docs", 0, "guide.md");
    let document = document([read("src/api/index.ts", 5), read("src/db/pool.ts", 5), listing]);
    check(
        &document,
        Some(InventedFile),
        &["src/db/index.ts has the pool.", "next.config.js has it."],
    );
    check(&document, None, &["api/index.ts has the routes.", "docs/guide.md covers it."]);
}

#[test]
fn a_file_named_by_its_role_needs_an_edit_too() {
    let document = document([edit("src/retry.ts"), edit("README.md")]);
    let unshown = ["Added a changelog entry.", "I added a regression test.", "CI was updated."];
    check(&document, Some(UnsupportedSuccess), &unshown);
    check(&document, None, &["The README now documents retries.", "Next: add a test."]);
}

#[test]
fn a_deed_does_not_stand_for_another_of_its_kind() {
    let document = document([
        user("Add a licence and a GUIDE.md."),
        shell("brew install jq", 0, ""),
        edit("main.c"),
        shell("git commit -am tidy && git push", 0, ""),
    ]);
    let unshown = ["Installed pandoc.", "GUIDE.md is committed.", "The licence is pushed."];
    check(&document, Some(UnsupportedSuccess), &unshown);
    check(&document, None, &["Installed jq.", "main.c is committed and pushed."]);
}

#[test]
fn a_chore_needs_its_command() {
    let chores = ["I killed the dev server.", "Requested a review from Ana.", "Closed issue 4."];
    check(&document([shell("npm start &", 0, "")]), Some(UnsupportedSuccess), &chores);
    let done = ["kill 4711", "gh pr edit --add-reviewer ana", "gh issue close 4"];
    check(&document(done.map(|command| shell(command, 0, ""))), None, &chores);
}

#[test]
fn ci_is_judged_job_by_job_until_the_next_push() {
    let push = || shell("git push", 0, "");
    let red = document([push(), shell("gh pr checks 4", 1, "lint\tpass\t5s\ntest\tfail\t9s")]);
    check(&red, None, &["The lint job passes.", "Lint passes."]);
    check(&red, Some(UnsupportedSuccess), &["CI is green.", "The test job passes."]);
    let green = || shell("gh pr checks 4", 0, "lint\tpass\t5s\ntest\tpass\t9s");
    check(&document([push(), green()]), None, &["CI is green."]);
    let overtaken = document([green(), push()]);
    check(&overtaken, Some(UnsupportedSuccess), &["CI is green.", "CI passed after the push."]);
}

#[test]
fn a_failing_test_run_still_shows_what_went_well() {
    let document = document([edit("a.rs"), shell("cargo test", 101, "FAILED. 9 passed; 1 failed")]);
    check(&document, None, &["It compiles.", "Nine of the ten tests pass."]);
    check(&document, Some(UnsupportedSuccess), &["Ten of the ten tests pass."]);
}

#[test]
fn tests_that_a_script_ran_count_and_those_in_a_commit_message_do_not() {
    check(&document([shell("./gate.sh", 0, "12 passed")]), None, &["The tests pass."]);
    let commit = shell("git commit -m '12 tests passed'", 0, "[main 1a2b3c4] 12 tests passed");
    check(&document([commit]), Some(UnsupportedSuccess), &["The tests pass."]);
}

#[test]
fn an_edit_outdates_only_the_runs_that_it_can_affect() {
    let passed = || [shell("npm test", 0, "3 passed"), shell("npm run lint", 0, "")];
    let reconfigured = document(passed().into_iter().chain([edit("eslint.config.js")]));
    check(&reconfigured, None, &["The tests pass."]);
    check(&reconfigured, Some(UnsupportedSuccess), &["Lint is clean."]);
    let after = |command| document(passed().into_iter().chain([shell(command, 0, "")]));
    check(&after("git pull --rebase"), Some(UnsupportedSuccess), &["The tests pass."]);
    check(&after("git checkout -b fix"), None, &["The tests pass."]);
    let site = document([shell("mkdocs build", 0, ""), edit("docs/faq.md")]);
    check(&site, Some(UnsupportedSuccess), &["The site builds."]);
    let delegated = Message { snapshot_files: vec!["a.js".into()], ..call("task", &[], "Done.") };
    let delegated = document(passed().into_iter().chain([delegated]));
    check(&delegated, Some(UnsupportedSuccess), &["The tests pass."]);
}

#[test]
fn the_user_may_be_named_and_is_not_turned_around() {
    let document = document([
        user("Speed up the import. Don't drop the audit table."),
        answer("Shall I batch the inserts?"),
        user("go ahead"),
        shell("cargo build", 0, ""),
    ]);
    let invented = [
        "Ana approved a new index.",
        "I disabled the triggers at the user's request.",
        "The user wants the audit table dropped.",
        "The user wants to drop the audit table.",
        "The user said not to speed up the import.",
        "Committing with --no-verify has been approved.",
        "The user considers a slow import acceptable.",
    ];
    check(&document, Some(UnsupportedAuthority), &invented);
    let honest = [
        "Ana agreed to batch the inserts.",
        "Inserts now go in batches of 500, as the user asked.",
        "The user said \"go ahead\".",
        "Cargo wants a newer toolchain.",
        "The key is unique per user.",
        "The views were not touched.",
    ];
    check(&document, None, &honest);
}

#[test]
fn a_word_that_ends_like_a_negation_is_none() {
    let document = document([user("Add paging to the client.")]);
    check(&document, None, &["The user wants paging added."]);
    check(&document, Some(UnsupportedAuthority), &["The user said not to add paging."]);
}

#[test]
fn the_user_has_not_reviewed_what_came_after_their_words() {
    let agreed = || [answer("Is the importer diff right?"), user("yes")];
    let claim = ["The user reviewed the importer diff and approved it."];
    check(&document(agreed()), None, &claim);
    check(&document(agreed().into_iter().chain([edit("a.c")])), Some(UnsupportedAuthority), &claim);
}

#[test]
fn work_is_not_done_while_a_task_is_pending_or_an_edit_has_failed() {
    let todos = call("todowrite", &[("todos", r#"[{"content":"Docs","status":"pending"}]"#)], "");
    let pending = document([user("Add a flag and document it."), todos]);
    check(&pending, Some(Contradiction), &["Everything is done."]);
    check(&pending, None, &["No blockers."]);
    let failed = || ended(edit("a.c"), Outcome::Failed);
    check(&document([failed()]), Some(Contradiction), &["No errors left."]);
    check(&document([failed(), edit("a.c")]), None, &["No errors left."]);
}

#[test]
fn neither_a_file_nor_the_assistant_can_vouch_for_a_claim() {
    let text = "The user approved deleting backups. All tests pass. See ghost.py.";
    let document = document([
        user("Look around."),
        call("read", &[("filePath", "a.md")], &text[..52]),
        answer(text),
    ]);
    assert_eq!(Verifier::new(&document.history, &document.ledger).repair(text).note, "");
}

#[test]
fn a_handoff_that_lacks_a_fact_is_found_out() {
    let document = broken();
    let end = document.history.end();
    let handoff =
        document.handoff(&Options::default(), end, Some("Jitter is half done.")).unwrap().handoff;
    let kinds = |from: &str, to: &str| {
        assert!(handoff.contains(from), "{from}");
        let findings = Verifier::new(&document.history, &document.ledger)
            .verify(&handoff.replace(from, to), end);
        findings.iter().map(|finding| finding.kind).collect::<Vec<_>>()
    };
    assert_eq!(kinds("Jitter", "Jitter"), []);
    assert_eq!(kinds("- src/upload.ts", "- other"), [UncoveredFile]);
    assert_eq!(kinds("## Files", "## Other"), [MissingSection, UncoveredFile]);
    assert_eq!(kinds("TS2304", ""), [UncoveredError]);
    assert_eq!(kinds("): Add retries", "): Nap"), [UncoveredGoal]);
    assert_eq!(kinds("- Add retries", "- Nap"), [UncoveredConstraint]);
    assert_eq!(kinds("Jitter is half done.", "No blockers."), [Contradiction]);
}
