"""A journal as arrays, with the settings and the summary that every check and test shares."""
