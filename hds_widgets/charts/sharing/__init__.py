"""The page to send: every position of its controls is computed here, and the browser looks it up."""
