"""One player's run of the program: it joins the player, the opponent's connection and the saved games."""
