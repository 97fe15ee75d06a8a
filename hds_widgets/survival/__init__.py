"""What is being judged: each row's score, and the survival that any model predicts for it."""
