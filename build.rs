//! Sets up napi, and learns the verifier's weights from `corpus/`.

#[path = "src/esv/verify/news/features.rs"]
mod features;

use features::{SLOTS, STEPS};
use std::path::Path;
use std::{env, fs};

const ROUNDS: usize = 12;
/// How closely the weights follow the corpus. More fits its noise too.
const COST: f32 = 0.007;

fn main() {
    napi_build::setup();
    println!("cargo::rerun-if-changed=corpus");
    let corpus = read_corpus();
    let out = env::var("OUT_DIR").expect("cargo sets it");
    for (name, yes, no) in
        [("outcome", "R", "DOU"), ("all-clear", "C", "DOU"), ("attribution", "U", "RCDO")]
    {
        let labelled =
            corpus.iter().filter(|(label, _)| yes.contains(*label) || no.contains(*label));
        let examples: Vec<_> =
            labelled.map(|(label, slots)| (yes.contains(*label), slots.as_slice())).collect();
        let bytes: Vec<u8> =
            learn(&examples).iter().map(|w| (w * STEPS).round() as i8 as u8).collect();
        fs::write(Path::new(&out).join(name), bytes).expect("a writable OUT_DIR");
    }
}

/// In an order that is mixed, and the same on every machine.
fn read_corpus() -> Vec<(char, Vec<usize>)> {
    let files =
        fs::read_dir("corpus").expect("the corpus").map(|file| file.expect("a file").path());
    let files = files.filter(|path| path.extension().is_some_and(|end| end == "txt"));
    let texts: Vec<_> = files.map(|path| fs::read_to_string(path).expect("UTF-8 text")).collect();
    let mut lines: Vec<_> = texts.iter().flat_map(|text| text.lines()).collect();
    lines.sort_by_cached_key(|line| xxhash_rust::xxh3::xxh3_64(line.as_bytes()));
    let example = |line: &str| match line.as_bytes() {
        [label @ (b'R' | b'C' | b'D' | b'U' | b'O'), b' ', ..] => {
            (char::from(*label), features::slots(&line[2..]))
        }
        _ => panic!("a line of the corpus has no label: {line:?}"),
    };
    lines.into_iter().map(example).collect()
}

/// A linear support vector machine with squared loss, by dual coordinate descent. A feature counts
/// for more the more one-sided it is (Wang and Manning's NBSVM).
fn learn(examples: &[(bool, &[usize])]) -> Vec<f32> {
    let mut counts = [vec![1.0_f32; SLOTS], vec![1.0_f32; SLOTS]];
    for &(is_so, slots) in examples {
        slots.iter().for_each(|&slot| counts[usize::from(is_so)][slot] += 1.0);
    }
    let [no, yes] = &counts;
    let odds = yes.iter().sum::<f32>() / no.iter().sum::<f32>();
    let gain = |slot: usize| ((yes[slot] / no[slot] / odds).ln().abs() + 0.3).powi(2);
    let gains: Vec<f32> = (0..SLOTS).map(gain).collect();

    let (mut weights, mut duals) = (vec![0.0_f32; SLOTS], vec![0.0_f32; examples.len()]);
    let damping = 0.5 / COST;
    for _ in 0..ROUNDS {
        for (&(is_so, slots), dual) in examples.iter().zip(&mut duals) {
            let sum = |values: &[f32]| slots.iter().map(|&slot| values[slot]).sum::<f32>();
            let sign = if is_so { 1.0 } else { -1.0 };
            let slope = sign * sum(&weights) - 1.0 + damping * *dual;
            let step = (-slope / (sum(&gains) + damping)).max(-*dual);
            *dual += step;
            slots.iter().for_each(|&slot| weights[slot] += sign * step * gains[slot]);
        }
    }
    weights
}
