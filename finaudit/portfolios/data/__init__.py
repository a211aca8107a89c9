"""A portfolio's versioned observations: how they are stored, changed, frozen and exported."""
