"""From a probe and templates to calibrated scores."""
