"""An archiver for any format of the known classes. The inquiry tries its guesses with it, then hands it in."""
