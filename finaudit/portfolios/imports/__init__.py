"""The one way in for every kind of file: store, preview, correct, confirm, apply."""
