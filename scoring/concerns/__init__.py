"""Rankings that need no outcomes: by a concern, or by likeness to known failures. Start at `fit`."""
