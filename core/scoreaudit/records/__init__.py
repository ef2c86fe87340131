"""What is stored: attempts, items, reviewers' entries and the audit folder."""
