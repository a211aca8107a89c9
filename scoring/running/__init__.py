"""Long work: in parts, on all cores, and telling how far it has come."""
