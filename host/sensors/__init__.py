"""Real fingerprint modules on this computer's serial ports."""
