"""A client's accounts: summed from a journal, added up to statements, and ranked with reasons."""
