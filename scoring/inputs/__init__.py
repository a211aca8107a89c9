"""What a run reads of a dataset: its rows, the families beside it, and the amounts at stake."""
