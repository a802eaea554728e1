"""Topic models: from the members of a topic to one similarity."""
