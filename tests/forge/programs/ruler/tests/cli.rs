#[test]
fn it_sums() {
    let line = format!("printf 'ab\\ncde\\n' | {} --total", env!("CARGO_BIN_EXE_ruler"));
    assert!(std::process::Command::new("sh").args(["-c", &line]).status().unwrap().success());
}
