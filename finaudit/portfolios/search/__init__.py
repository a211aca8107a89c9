"""Finding entities by any part of their key or name."""
