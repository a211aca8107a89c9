"""The summary of misstatements (ISA 450): what they do to the figures, and what has moved since sign-off."""
