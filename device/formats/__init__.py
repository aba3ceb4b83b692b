"""What is stored or sent. Each format is packed and unpacked here, for the door and the host alike."""
