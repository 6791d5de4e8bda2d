"""The one pipeline: a problem and its options in, a `Result` out."""
