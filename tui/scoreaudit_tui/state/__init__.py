"""What the app remembers, apart from how it is drawn."""
