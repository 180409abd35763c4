use std::io::BufRead;

fn main() {
    let has = |flag: &str| std::env::args().any(|arg| arg == flag);
    let mut total = 0;
    for line in std::io::stdin().lock().lines() {
        let Ok(line) = line else {
            eprintln!("ruler: that is not text");
            std::process::exit(1);
        };
        let length = measure::length(if has("--trim") { line.trim() } else { &line });
        if length > 40 {
            println!("{length:3} long");
        } else {
            println!("{length:3} short");
        }
        total += length;
    }
    if has("--total") && total > 0 {
        println!("{total:3} in all");
    }
}
