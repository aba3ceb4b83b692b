"""What the door decides and does, apart from pins and ports."""
