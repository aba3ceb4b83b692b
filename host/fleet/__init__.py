"""What each door should hold, what it does hold, and bringing the two together."""
