"""Tagged facts, as companies file them, to statements as first reported."""
