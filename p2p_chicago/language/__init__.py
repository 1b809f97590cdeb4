"""The player's language: translations, and the words that they type."""
