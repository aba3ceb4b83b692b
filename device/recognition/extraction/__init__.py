"""From rows of pixels to minutiae and a ridge field."""
