"""Magic Wormhole's servers: the mailbox behind a short code, and the relay."""
