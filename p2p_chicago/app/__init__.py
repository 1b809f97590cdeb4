"""What a player can ask for, as typed requests, and what carries them out. No argparse, no screen."""
