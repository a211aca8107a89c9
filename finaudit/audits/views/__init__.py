"""The pages of a client audit."""
