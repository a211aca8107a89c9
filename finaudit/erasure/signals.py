from django.dispatch import Signal

# Something is about to be erased, in this transaction. Remove what no relation leads to.
# Arguments: scope.
erasing = Signal()
