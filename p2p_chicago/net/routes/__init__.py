"""The ways by which two players reach each other, one to a file."""
