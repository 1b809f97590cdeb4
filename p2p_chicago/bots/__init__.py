"""The computer's players: each turns one seat's view of a game into a move."""
