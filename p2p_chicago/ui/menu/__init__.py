"""The menus, which work both in the full screen and in `--plain` mode."""
