"""The ranking of a client's accounts, with reasons. It knows no database."""
