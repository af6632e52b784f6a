use super::*;

#[track_caller]
fn check_errors(steps: impl IntoIterator<Item = Message>, expected: &str) {
    let errors = document(steps).ledger.facts().errors;
    let errors: Vec<_> =
        errors.iter().map(|e| format!("{:?} {}: {}", e.status, e.what, e.evidence)).collect();
    assert_eq!(errors.join("; "), expected);
}

fn settles(failed: &str, worked: &str) -> bool {
    assert_eq!(open_errors([shell(failed, 1, "boom")]).len(), 1, "{failed}");
    open_errors([shell(failed, 1, "boom"), shell(worked, 0, "")]).is_empty()
}

#[test]
fn only_later_success_of_the_same_operation_resolves_an_error() {
    let failing = || shell("npm test", 1, "\x1b[31m2 failed\x1b[0m, 5 passed");
    check_errors([failing(), shell("npm run lint", 0, "")], "Open npm test: 2 failed, 5 passed");
    check_errors([failing(), failing()], "Retried npm test: 2 failed, 5 passed");
    check_errors(
        [failing(), shell("npm test -- a.test.js", 0, "")],
        "Open npm test: 2 failed, 5 passed",
    );
    check_errors(
        [failing(), shell("cd other && npm test", 0, "")],
        "Open npm test: 2 failed, 5 passed",
    );
    check_errors(
        [failing(), shell("npm run test 2>&1 | tail", 0, "0 failed")],
        "Resolved npm test: 2 failed, 5 passed",
    );
    check_errors(
        [shell("pytest a_test.py", 1, "boom"), shell("uv run pytest -q", 0, "")],
        "Resolved pytest a_test.py: boom",
    );
    let copies = |to: &str| {
        [("x/a.c", 1), ("y/a.c", 0)]
            .map(|(from, exit)| shell(&format!("cp {from} {to}"), exit, "gone"))
    };
    check_errors(copies("b.c"), "Resolved cp x/a.c b.c: gone");
    check_errors(copies("lib/"), "Open cp x/a.c lib/: gone");
}

#[test]
fn a_failure_behind_a_pipe_counts() {
    let output = "Compiling\nerror[E0308]: mismatched types";
    check_errors(
        [shell("cargo build 2>&1 | tail -5", 0, output)],
        "Open cargo build: error[E0308]: mismatched types",
    );
}

#[test]
fn probes_and_harness_noise_are_no_errors() {
    let steps = [
        shell("grep -r missing src", 1, ""),
        shell("npm test | grep FAIL", 1, ""),
        shell("cat build.log | tail", 0, "error: old"),
        shell("git diff --exit-code", 1, "+ error: x"),
        call("read", &[("filePath", "a.c")], "error: in a file"),
        ended(
            shell("npm test", 1, &format!("{}Command aborted", "ok\n".repeat(90))),
            Outcome::Failed,
        ),
        ended(call("edit", &[], "File has not been read yet"), Outcome::Failed),
    ];
    check_errors(steps, "");
}

#[test]
fn a_json_answer_with_an_error_has_failed_whatever_the_exit_code() {
    let answer =
        |error| open_errors([shell("./score", 0, &format!("{{\n  \"error\": {error}\n}}"))]);
    assert_eq!(answer("\"no such model\""), ["./score"]);
    assert!(answer("null").is_empty() && answer("\"\"").is_empty());
}

#[test]
fn ci_that_has_not_ended_is_no_error() {
    let checks = |exit, output| open_errors([shell("gh pr checks 4", exit, output)]);
    assert!(checks(8, "test\tpending\t0\thttps://ci").is_empty());
    assert!(checks(1, "no checks reported on the 'a' branch").is_empty());
    assert_eq!(checks(1, "lint\tfail\t5s\ntest\tpending\t0\thttps://ci"), ["gh pr checks 4"]);
}

#[test]
fn an_exit_code_is_not_blamed_on_a_command_before_a_pipe() {
    assert_eq!(open_errors([shell("make | tail -1 && app", 139, "Segmentation fault")]), ["app"]);
}

#[test]
fn diagnostics_stay_open_until_the_file_is_edited_clean() {
    let output = "<diagnostics file=\"/repo/a.ts\">\nERROR [1:2] Unexpected token\n</diagnostics>";
    let broken = || call("edit", &[("filePath", "a.ts")], output);
    check_errors(
        [broken(), edit("b.ts")],
        "Open diagnostics in a.ts: ERROR [1:2] Unexpected token",
    );
    check_errors(
        [broken(), edit("a.ts")],
        "Resolved diagnostics in a.ts: ERROR [1:2] Unexpected token",
    );
}

#[test]
fn an_operation_is_known_however_it_is_spelled() {
    for (failed, worked) in [
        ("pnpm test --run", "npx vitest run --reporter dot"),
        ("npx tsc --noEmit", "yarn typecheck"),
        ("npm run generate", "npx nuxi generate"),
        ("pnpm -F api test", "cd apps/api && pnpm test"),
        ("cd envs/dev && terraform validate", "terraform -chdir=envs/dev validate"),
        ("cargo check", "cargo test"),
        ("./gradlew :app:testDebug", "./gradlew lintDebug testDebug"),
        ("mvn -q test", "./mvnw verify"),
        ("cmake --build out", "cd out && make"),
        ("flutter pub add dio", "puro flutter pub add dio"),
        ("php artisan migrate", "docker compose exec -T app php artisan migrate"),
        ("python tools/sync.py", "uv run python -m tools.sync"),
        ("python train.py --batch 32", "python train.py --batch 8"),
        ("poetry add request", "poetry add requests"),
        ("pytest tests/unit/test_a.py", "pytest tests/unit"),
        ("cd api && bun run start", "moon run api:start"),
        ("npm run build", "npm.cmd run build"),
        ("vercel deploy", "npx -y vercel@latest deploy"),
        ("python -m etl", "time -f %M uv run --with duckdb python -m etl"),
        ("pnpm typeorm migration:run", "pnpm dotenv -e .env -- pnpm typeorm migration:run"),
        ("npx playwright test e2e/cart.spec.ts", "npx playwright test cart"),
        ("go test ./store", "cd store && go test ."),
        ("cargo run -- report a.csv", "target/release/tally report a.csv"),
        ("bin/rails g migration AddX", "bundle exec rails generate migration AddX"),
        ("git merge main", "git commit --no-edit"),
    ] {
        assert!(settles(failed, worked), "{worked} should settle {failed}");
    }
}

#[test]
fn a_different_operation_settles_nothing() {
    for (failed, worked) in [
        ("npm run typecheck", "npm test"),
        ("npm run e2e", "npm test"),
        ("npm test", "cargo test"),
        ("npm test -- a.test.js", "npm test -- b.test.js"),
        ("pytest a/test_x.py", "pytest b/test_x.py"),
        ("pnpm -F api test", "pnpm -F web test"),
        ("go test ./...", "go test ./store/..."),
        ("moon run api:start", "moon run web:start"),
        ("npx playwright test e2e/cart.spec.ts", "npx playwright test login"),
        ("go test -race ./...", "go test ./..."),
        ("cargo build --target wasm32", "cargo test"),
        ("cargo test", "cargo test -p core"),
        ("make test", "make"),
        ("./deploy.sh --env prod", "./deploy.sh --env staging"),
        ("./import.sh --tenant acme", "./import.sh --tenant globex"),
        ("make deploy ENV=prod", "make deploy ENV=dev"),
        ("cd prod && terraform apply", "cd dev && terraform apply"),
        ("./run.sh", "chmod +x run.sh"),
        ("pytest", "pip install pytest"),
        ("npm publish", "npm publish --dry-run"),
        ("git push", "git push --dry-run"),
    ] {
        assert!(!settles(failed, worked), "{worked} should not settle {failed}");
    }
    assert_eq!(open_errors([shell("python a.py", 1, "boom"), edit("a.py")]), ["python a.py"]);
}

#[test]
fn a_refused_value_is_put_right_unless_it_names_a_place() {
    let retry = |flag: &str| {
        let run = |value, exit, output| shell(&format!("./ship.sh {flag} {value}"), exit, output);
        open_errors([run("ana", 1, "'ana' not found"), run("bob", 0, "")]).len()
    };
    assert_eq!([retry("--reviewer"), retry("--cluster")], [0, 1]);
}

#[test]
fn a_script_stands_for_what_it_was_seen_to_run() {
    let script =
        |exit, rest| shell("npm run gate", exit, &format!("> a@1.0.0 gate\n> knip\n{rest}"));
    assert!(open_errors([script(1, "unused"), shell("npx knip", 0, "")]).is_empty());
    let tailed = shell("npm run gate | tail -1", 0, "");
    assert!(open_errors([script(0, ""), shell("npx knip", 1, "unused"), tailed]).is_empty());
}

#[test]
fn a_script_that_stopped_early_is_not_taken_for_its_first_step() {
    let test = |output| shell("npm test", 1, output);
    let steps =
        [test("> tsc\nerror TS1"), test("> tsc\n> mocha\n1 failing"), shell("npx tsc", 0, "")];
    assert_eq!(open_errors(steps), ["npm test"]);
}

#[test]
fn a_narrower_retry_is_the_same_error_and_does_not_narrow_it() {
    let attempts = || [shell("pytest", 1, "2 failed"), shell("pytest a_test.py", 1, "1 failed")];
    check_errors(attempts(), "Retried pytest: 1 failed");
    assert_eq!(
        open_errors(attempts().into_iter().chain([shell("pytest a_test.py", 0, "")])),
        ["pytest"]
    );
}

#[test]
fn a_chain_blames_the_step_that_left_a_trace() {
    let chain = |output| open_errors([shell("npm run build && npm test", 1, output)]);
    assert_eq!(chain("error TS2304"), ["npm run build"]);
    let crash = shell("make && ./tool a.obj", 139, "sh: 7 Segmentation fault ./tool a.obj");
    assert_eq!(open_errors([crash]), ["./tool a.obj"]);
    assert_eq!(chain("Tests: 1 failed"), ["npm test"]);
    assert_eq!(chain("> a@1.0.0 build\n> a@1.0.0 test\nkilled"), ["npm test"]);
}

#[test]
fn a_false_start_lapses_once_the_work_has_gone_another_way() {
    let after = |failure: Message, successes| {
        let later = ["./one.sh", "./two.sh"].into_iter().take(successes);
        open_errors([failure].into_iter().chain(later.map(|each| shell(each, 0, "")))).len()
    };
    let missing = || shell("tabulate a.csv", 127, "sh: tabulate: command not found");
    assert_eq!([after(missing(), 1), after(missing(), 2)], [1, 0]);
    assert_eq!(after(shell("git branch -D old", 1, "error: no such branch"), 2), 0);
    assert_eq!(after(shell("./import.sh", 1, "row 3 is bad"), 2), 1);
    assert_eq!(after(shell("npm test", 1, "sh: x: command not found\n1 failed"), 2), 1);
}

#[test]
fn failures_are_read_from_the_output_of_many_tools() {
    for line in [
        "django.db.utils.IntegrityError: duplicate key",
        "│ Error: No valid credential sources found",
        "==12==ERROR: AddressSanitizer: heap-buffer-overflow",
        "thread 'main' panicked at src/a.rs:1:1",
        "12 examples, 1 failure",
        "Failed! - Failed: 2, Passed: 41",
        "3 files inspected, 2 offenses detected",
    ] {
        let output = format!("Traceback (most recent call last):\n{line}");
        let output = if line.starts_with("django") { &output } else { line };
        check_errors([shell("make check | tail", 0, output)], &format!("Open make check: {line}"));
    }
    for output in
        ["Error: logged on purpose\n3 passed", "100% tests passed, 0 tests failed out of 1"]
    {
        check_errors([shell("make check | tail", 0, output)], "");
    }
    assert_eq!(open_errors([shell("./load.sh", 0, "ok=2 failed=5")]), ["./load.sh"]);
    assert_eq!(open_errors([shell("./load.sh; echo \"exit: $?\"", 0, "exit: 3")]), ["./load.sh"]);
}

#[test]
fn a_piped_check_that_ends_on_words_of_trouble_settles_nothing() {
    let retry =
        |output| open_errors([shell("make test", 1, "boom"), shell("make test | tail", 0, output)]);
    assert_eq!(retry("the runner was unable to start"), ["make test"]);
    assert!(retry("all is well").is_empty());
}

#[test]
fn a_job_in_the_background_fails_when_its_log_says_so() {
    let log = |output| {
        [shell("./train.sh > /tmp/a.log 2>&1 &", 0, ""), shell("tail /tmp/a.log", 0, output)]
    };
    assert_eq!(open_errors(log("ValueError: no data")), ["./train.sh"]);
    assert!(open_errors(log("step 10")).is_empty());
    let [started, old_log] = log("ValueError: no data");
    assert!(open_errors([started, shell("./train.sh", 0, "done"), old_log]).is_empty());
}

#[test]
fn a_check_in_the_background_settles_nothing_until_it_has_passed() {
    let started = || [shell("npm test", 1, "1 failed"), shell("npm test > /tmp/t.log &", 0, "")];
    let after_log =
        |log| open_errors(started().into_iter().chain([shell("tail /tmp/t.log", 0, log)]));
    assert_eq!(after_log("running"), ["npm test"]);
    assert!(after_log("9 passed").is_empty());
}

#[test]
fn a_search_tool_that_cannot_run_is_an_error_until_it_does() {
    let glob = |output| ended(call("glob", &[], output), Outcome::Failed);
    assert_eq!(open_errors([glob("Transport error")]), ["the glob tool"]);
    assert!(open_errors([glob("Transport error"), call("glob", &[], "a.c")]).is_empty());
    assert!(open_errors([glob("No such file or directory")]).is_empty());
}
