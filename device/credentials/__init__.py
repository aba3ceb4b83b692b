"""What people present at the door. Each only says who this is."""
