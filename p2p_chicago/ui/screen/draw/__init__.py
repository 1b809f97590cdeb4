"""The drawings that pages share."""
