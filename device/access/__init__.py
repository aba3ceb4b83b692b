"""Who gets in, and what the strike does. Nothing here touches a pin, a port or a file."""
