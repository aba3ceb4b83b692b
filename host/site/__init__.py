"""What the owner keeps: people, fingers, doors and their keys."""
