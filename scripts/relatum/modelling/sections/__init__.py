"""What the report says about models."""
