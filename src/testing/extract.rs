use super::*;
use crate::esv::extract::words::rank;
use crate::esv::extract::{Channel, Rank};

fn files_of(ledger: &Ledger) -> String {
    let files = ledger.files.iter().map(|(path, fact)| format!("{:?} {path}", fact.state));
    files.collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn check_files(steps: impl IntoIterator<Item = Message>, expected: &str) {
    assert_eq!(files_of(&document(steps).ledger), expected);
}

#[test]
fn the_shell_changes_files() {
    for (command, expected) in [
        ("cd src && sed -i 's/a/b/' a.rs b.rs", "Changed src/a.rs, Changed src/b.rs"),
        ("sed -i '' -e 's/a/b/' a.rs", "Changed a.rs"),
        ("sed -n '1,20p' a.rs | head -5", "Read a.rs"),
        ("perl -pi -e 's/a/b/' a.pl", "Changed a.pl"),
        ("mv 'old name.md' docs/", "Deleted old name.md, Changed docs/old name.md"),
        ("git mv a.rs b.rs", "Deleted a.rs, Changed b.rs"),
        ("cp a.txt /tmp/b.txt; rm -f ./c.txt", "Changed /tmp/b.txt, Deleted c.txt"),
        ("cat > notes.md <<'END'\nrm x.rs > y.rs\nEND", "Changed notes.md"),
        ("git commit -m \"$(cat <<'END'\nrm a.rs\nEND\n)\"", ""),
        ("make 2>&1 >/dev/null | tee -a build.log", "Changed build.log"),
        ("echo 'a > b.txt'", ""),
        ("(cd lib && touch x.c); touch y.c", "Changed lib/x.c, Changed y.c"),
        ("for f in a.c b.c; do sed -i s/x/y/ $f; done", "Changed a.c, Changed b.c"),
        ("rm $UNKNOWN/a.c", ""),
        ("bash -c 'echo \"a > b\" >> ../up.txt'", "Changed /up.txt"),
        ("npx prettier --write a.ts", "Changed a.ts"),
        ("git rm --cached a.rs && git checkout main", ""),
        ("yq -i '.version = 2' Chart.yaml", "Changed Chart.yaml"),
        ("cd web && npm install left-pad", "Changed web/package.json"),
        ("npm install; npm install -g tool; cargo add -p core serde", ""),
        ("docker compose exec -T app rm a.c", ""),
        ("docker run --rm img sh -c 'echo > a.c; rm b.c'", ""),
    ] {
        assert_eq!(files_of(&document([shell(command, 0, "")]).ledger), expected, "{command}");
    }
}

#[test]
fn a_failed_command_changed_only_what_ran_before_the_failure() {
    check_files([shell("mv a.c b.c", 1, "mv: cannot stat 'a.c'")], "");
    check_files([shell("sed -i s/a/b/ a.c && npm test && rm b.c", 1, "1 failed")], "Changed a.c");
    check_files([shell("cd gone && rm a.c && ls", 1, "sh: cd: gone: No such file")], "");
}

#[test]
fn a_file_that_may_be_back_is_not_called_deleted() {
    let steps = [
        edit("ui/a.ts"),
        edit("ui/b.css"),
        shell("rm -r ui", 0, ""),
        shell("cp old/*.ts ui/", 0, ""),
    ];
    check_files(steps, "Deleted ui/b.css, Changed ui/*.ts");
}

#[test]
fn a_refused_or_failed_edit_changed_nothing() {
    check_files([ended(edit("a.c"), Outcome::Refused), ended(edit("b.c"), Outcome::Failed)], "");
}

#[test]
fn a_patch_names_its_files() {
    let patch = "*** Begin Patch\r\n*** Add File: a.c\r\n+*** Delete File: text.c\n\
        *** Update File: b.c\n*** Move to: /repo/c.c\n*** Delete File: d.c\n*** End Patch";
    let expected = "Changed a.c, Deleted b.c, Changed c.c, Deleted d.c";
    check_files([call("apply_patch", &[("patchText", patch)], "")], expected);
}

#[test]
fn git_restores_edits_but_neither_new_nor_committed_files() {
    let steps = [
        edit("kept.c"),
        shell("git commit -am x", 0, ""),
        edit("lost.c"),
        call("write", &[("path", "new.c")], ""),
        shell("git checkout -- .", 0, ""),
    ];
    check_files(steps, "Changed kept.c, Restored lost.c, Changed new.c");
}

#[test]
fn a_snapshot_adds_files_that_no_call_named() {
    let snapshot_files = vec!["/repo/a.c".into(), "/repo/x.lock".into()];
    check_files([Message { snapshot_files, ..edit("a.c") }], "Changed a.c, ChangedOnDisk x.lock");
}

#[test]
fn windows_paths_have_one_spelling() {
    let steps =
        [edit(r"d:\Work\app\src\a.rs"), shell(r"del src\b.rs; cat /d/work/app/src/a.rs", 0, "")];
    let ledger = Ledger::of(r"D:\work\app", &history(steps));
    assert_eq!(files_of(&ledger), "Changed src/a.rs, Deleted src/b.rs");
}

#[test]
fn a_script_too_nested_to_parse_quickly_costs_only_its_own_facts() {
    let nested =
        ["(", "$(", "{ ", "if ", "${a:-", "! "].map(|open| shell(&open.repeat(20_000), 0, ""));
    let index = shell(&format!("a[{}{}", "$[a[$(".repeat(12), ")]".repeat(12)), 0, "");
    check_files(nested.into_iter().chain([index, edit("a.c")]), "Changed a.c");
}

#[test]
fn a_script_that_the_parser_panics_on_costs_only_its_own_facts() {
    for script in ["npm test 22222222222>log", "git <<'A' \"$(ls) ${X\n}\"\ncat <<'B'\nA\n"] {
        let mut step = shell(script, 0, "");
        step.calls.extend(edit("a.c").calls);
        check_files([step], "Changed a.c");
    }
}

#[test]
fn an_empty_here_document_tag_does_not_hang_the_parser() {
    for script in ["cat <<'' | tee ", "wc <<\"\" a \\", "echo $(cat <<  A b", "cat <<'' <<'' # c"] {
        check_files([shell(script, 0, ""), edit("a.c")], "Changed a.c");
    }
}

#[test]
fn cues_rank_words_in_english_and_turkish() {
    for (text, expected) in [
        ("Never touch vendor/", Rank::Constraint),
        ("I don't understand this", Rank::Plain),
        ("Bu dosyaya dokunma", Rank::Constraint),
        ("KESİNLİKLE test yaz", Rank::Constraint),
        ("Let's go with SQLite", Rank::Decision),
        ("Redis yerine Postgres", Rank::Decision),
        ("Thanks, continue!", Rank::Acknowledgement),
        ("Tabs in the Makefile", Rank::Plain),
    ] {
        assert_eq!(rank(text), expected, "{text}");
    }
}

#[test]
fn answers_and_reasons_for_a_refusal_are_the_users_words() {
    let output = r#"User has answered your questions: "Which "db"?"="SQLite, "WAL"", "Port?"="Unanswered". You can now continue."#;
    let questions = r#"[{"question": "Which \"db\"?"}, {"question": "Port?"}]"#;
    let asked = call("question", &[("questions", questions)], output);
    let refused = ended(shell("rm -r data", 0, "That is the only copy"), Outcome::Refused);
    let ledger = document([asked, refused, call("read", &[], output)]).ledger;
    let heard: Vec<_> =
        ledger.words.iter().map(|words| (words.channel, words.text.as_str())).collect();
    assert_eq!(
        heard,
        [(Channel::Answer, r#"SQLite, "WAL""#), (Channel::Refusal, "That is the only copy")]
    );
}

#[test]
fn the_goal_is_the_latest_real_request() {
    let real = "Now port the importer to the streaming API.";
    let ledger = document([
        user("Hello, what does this repository do?"),
        user(real),
        answer("Shall I?"),
        user("yes"),
    ])
    .ledger;
    assert_eq!(ledger.facts().goal.as_deref(), Some(real));
}

#[test]
fn a_short_request_is_the_goal_or_follows_it() {
    let (first, wide) = ("Port the importer to the streaming API.", "貢献ガイドも追加しておいて");
    assert_eq!(document([user(first), user(wide)]).ledger.facts().goal.as_deref(), Some(wide));
    let document = document([user(first), user("Fix the linter"), user("thanks"), answer("Done.")]);
    let handoff = document.handoff(&Default::default(), 4, None).unwrap().handoff;
    assert!(handoff.contains(&format!("(m1): {first}\nSince then (m2): Fix the linter")));
}

#[test]
fn a_query_that_failed_behind_a_pipe_is_not_listed_as_working() {
    let ledger = |output| document([shell("brew info x | head", 0, output)]).ledger;
    assert_eq!(ledger("x: stable 1.0").commands.len(), 1);
    let failed = ledger("Error: No available formula");
    assert!(failed.commands.is_empty() && failed.failures.open().is_empty());
}

#[test]
fn the_fold_gives_the_same_facts_in_slices_and_after_an_undo() {
    let steps = || [user("Go"), edit("a.c"), shell("make", 2, "no rule"), edit("b.c")];
    let facts = |ledger: &Ledger| serde_json::to_string(&ledger.facts()).unwrap();
    let mut ledger = Ledger::new("/repo");
    while ledger.catch_up(&history(steps()), 1) {}
    assert_eq!(facts(&ledger), facts(&document(steps()).ledger));

    let undone = document(steps().into_iter().take(2));
    ledger.forget_after(2);
    ledger.catch_up(&undone.history, usize::MAX);
    assert_eq!(facts(&ledger), facts(&undone.ledger));
}

#[test]
fn a_subagent_is_quoted_by_its_conclusion_and_never_by_its_preamble() {
    let result = |report| document([call("task", &[], report)]).ledger.subagents[0].result.clone();
    let report = "Perfect! Let me write it up:\n\n---\n\n## Audit\n**Two** leaks.";
    assert_eq!(result(report), "Audit Two leaks.");
    let concluded = format!("{report}\n### Verdict\nFix the pool first.");
    assert_eq!(result(&concluded), "Verdict Fix the pool first.");
    assert_eq!(result("Nothing leaks.\n## Method\nValgrind."), "Nothing leaks. Method Valgrind.");
}
