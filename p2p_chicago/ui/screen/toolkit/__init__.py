"""The full screen's building blocks, which know no game rules: canvas, pages, dialogs and line editor."""
