"""Each change to a client audit."""
