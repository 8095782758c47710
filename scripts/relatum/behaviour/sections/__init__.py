"""What the report says about people and their behaviour."""
