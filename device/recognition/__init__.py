"""From a scan to the enrolled finger that it is most like."""
