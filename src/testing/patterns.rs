//! A pattern is compiled on first use, so a typo in a rare one would show only in the field.

use regex::Regex;
use std::path::Path;

fn sources(folder: &Path) -> Vec<String> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: &Path| std::fs::read_to_string(path).into_iter().collect();
    paths.flat_map(|path| if path.is_dir() { sources(&path) } else { read(&path) }).collect()
}

#[test]
fn every_pattern_compiles() {
    let literal = r##"r#"(.*?)"#|r"([^"]*)""##;
    let call =
        Regex::new(&format!(r"pattern!\(\s*(?:concat!\()?((?:\s*(?:{literal}),?)+)")).unwrap();
    let literal = Regex::new(literal).unwrap();
    let mut count = 0;
    for source in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) {
        for found in call.captures_iter(&source) {
            let pieces = literal.captures_iter(&found[1]).map(|piece| piece.extract::<1>().1[0]);
            Regex::new(&pieces.collect::<String>()).unwrap();
            count += 1;
        }
    }
    assert!(count > 50, "only {count} patterns were found");
}
