"""What the product does, step by step."""
