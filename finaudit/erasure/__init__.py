"""Taking an import, an entity or a portfolio out of the database and the stored files for good."""
