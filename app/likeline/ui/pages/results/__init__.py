"""The Results page, and the blocks that it lists."""
