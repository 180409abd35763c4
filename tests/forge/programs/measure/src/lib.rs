pub fn length(text: &str) -> usize {
    text.chars().count()
}
