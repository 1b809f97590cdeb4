"""An encrypted link between two players who have proved their keys."""
