"""Everything that sends a request."""
