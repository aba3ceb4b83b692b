"""The self-test of a newly wired door: what to ask of the door and the builder, and which wire to blame."""
