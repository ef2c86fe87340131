"""From an exchange to an outcome, and from text to an option."""
