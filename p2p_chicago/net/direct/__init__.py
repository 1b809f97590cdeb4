"""Moving a link from a relay onto a direct connection, made by TCP hole punching."""
