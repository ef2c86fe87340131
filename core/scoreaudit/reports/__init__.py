"""What an audit is written out as: reports and tables."""
