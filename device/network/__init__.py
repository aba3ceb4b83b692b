"""Wi-Fi, the broker and network time, as generators that yield wherever they would otherwise wait."""
