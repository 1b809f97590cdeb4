"""Dealing and keeping a record between two players who do not trust each other."""
