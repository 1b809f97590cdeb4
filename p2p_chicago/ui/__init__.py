"""Events and views to text and screens; keys to moves; translations."""
