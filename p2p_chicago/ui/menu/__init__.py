"""The menus, for either client."""
